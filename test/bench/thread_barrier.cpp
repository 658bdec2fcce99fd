#include "thread_barrier.h"

#include <barrier>
#include <list>
#include <thread>

void meetAtThreadBarriers(int teams, int threadsInTeam, int rounds) {
  std::list<std::barrier<>> barriers;
  std::list<std::jthread> threads;
  for (int team = 0; team < teams; ++team) {
    std::barrier<>& barrier = barriers.emplace_back(threadsInTeam);
    for (int thread = 0; thread < threadsInTeam; ++thread) {
      threads.emplace_back([&barrier, rounds] {
        for (int round = 0; round < rounds; ++round) barrier.arrive_and_wait();
      });
    }
  }
}
