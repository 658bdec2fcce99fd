#pragma once

// Starts teams of threads. Each team meets at a std::barrier of its own, again and again.
void meetAtThreadBarriers(int teams, int threadsInTeam, int rounds);
