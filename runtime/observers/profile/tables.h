// A summary in words, for the terminal and the page.
#pragma once

#include <string>
#include <vector>

#include "observers/profile/summary.h"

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

// The long form has more lines and buffers, and a row for each core.
Section sectionOf(const Summary& summary, bool isLong);
std::string asText(const Section& section);

// Without its indentation; empty if the file cannot be read.
std::string sourceOf(const Origin& origin);

}  // namespace bangcc
