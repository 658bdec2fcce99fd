// A summary in words, for the terminal and the page.
#pragma once

#include <string>
#include <vector>

#include "observers/profile/advice.h"

namespace bangcc {

struct Table {
  std::string alignments;                      // '<' or '>' for each column
  std::vector<std::vector<std::string>> rows;  // the first has the headings
};

struct Section {
  std::string title;
  std::vector<std::string> sentences;
  std::vector<Table> tables;
};

// The page's has sizes in units, more buffers, and the cores. It shows lines and advice in its own
// way.
Section sectionOf(const Summary& summary, bool isForPage);
// "would save about 3 us (40%)"
std::string savingText(const Summary& summary, const Advice& advice);
std::string asText(const Profile& profile);

}  // namespace bangcc
