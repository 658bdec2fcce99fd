#include "exec/signal_chain.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

namespace bangcc {
namespace {

// A host's handler may remember ours, to call it or to put it back. If that led to the host's
// handler again, a crash would go round for ever. So each handler of the host's gets a link of its
// own, which stands for it from then on.
constexpr std::size_t linkCount = 16;

struct Chain {
  SignalFilter filter;
  std::array<struct sigaction, linkCount> hostActions;
  std::size_t linksMade;
};

std::array<Chain, SIGSYS + 1> chains;

// Only running work takes it, so fork need not.
std::mutex changeMutex;

void passOn(const struct sigaction& host, int signal, siginfo_t* info, void* context) {
  if (host.sa_handler == SIG_DFL || host.sa_handler == SIG_IGN) {
    sigaction(signal, &host, nullptr);
    // A fault comes again when the handler returns, from the instruction that caused it.
    if (info->si_code <= 0 || info->si_code == SI_KERNEL || signal == SIGTRAP) raise(signal);
    return;
  }
  // As the system would have called it. Returning from our handler undoes the mask.
  if ((host.sa_flags & SA_RESETHAND) != 0) std::signal(signal, SIG_DFL);
  sigset_t blocked = host.sa_mask;
  if ((host.sa_flags & SA_NODEFER) == 0) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  if ((host.sa_flags & SA_SIGINFO) != 0) {
    host.sa_sigaction(signal, info, context);
  } else {
    host.sa_handler(signal);
  }
}

template <std::size_t Link>
void onSignal(int signal, siginfo_t* info, void* context) {
  const Chain& chain = chains[signal];
  if (!chain.filter(signal, info, context)) passOn(chain.hostActions[Link], signal, info, context);
}

constexpr auto links = []<std::size_t... Link>(std::index_sequence<Link...>) {
  return std::array{onSignal<Link>...};
}(std::make_index_sequence<linkCount>());

std::size_t linkFor(Chain& chain, const struct sigaction& present) {
  // The function signal puts our handler back without its flags.
  std::size_t link = std::ranges::find(links, present.sa_sigaction) - links.begin();
  if (link < linkCount) return link;
  link = std::ranges::find(chain.hostActions, present.sa_handler, [](const struct sigaction& each) {
    return each.sa_handler;
  }) - chain.hostActions.begin();
  if (link >= std::min(chain.linksMade, linkCount)) link = chain.linksMade++ % linkCount;
  chain.hostActions[link] = present;
  return link;
}

}  // namespace

bool filterSignal(int signal, SignalFilter filter, int flags) {
  struct sigaction present = {};
  sigaction(signal, nullptr, &present);
  if ((present.sa_flags & SA_SIGINFO) != 0 && std::ranges::count(links, present.sa_sigaction) != 0)
    return false;

  const std::lock_guard lock(changeMutex);
  Chain& chain = chains[signal];
  if (chain.linksMade == 0) chain.filter = filter;
  struct sigaction action = {};
  action.sa_sigaction = links[linkFor(chain, present)];
  // A filter may never return, so its signal must not stay blocked.
  action.sa_flags = SA_SIGINFO | SA_NODEFER | flags;
  sigaction(signal, &action, nullptr);
  return true;
}

}  // namespace bangcc
