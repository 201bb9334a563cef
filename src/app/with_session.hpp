#pragma once

#include "app/job.hpp"
#include "campaign/session.hpp"

namespace tandem {

/// Collective over `ranks`. Opens a solver and a session there, and runs `action` under the job's guard: a
/// rank that fails alone ends the job before the solver's destructor can wait for the others.
inline void with_session(const Job& job, const Communicator& ranks, const machine::Site& site,
                         const SessionOptions& options, const std::function<void(Session&)>& action) {
  Solver solver = open_solver(ranks, site, options);
  job.guard([&] {
    Session session(ranks, site, solver, options);
    action(session);
  });
}

}  // namespace tandem
