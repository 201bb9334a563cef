#include "model/costs.hpp"

#include <cmath>

#include "model/units.hpp"

namespace tandem::model {
namespace {

Urgent read(const UrgentWork& work, Index width, double extent) {
  const auto seconds = [&](const Table& table) {
    return table.at(real(width), extent) * real(width) * kMicro;
  };
  return {seconds(work.alone), seconds(work.beside), seconds(work.taken)};
}

}  // namespace

double Costs::update(Index rows, Index cols, Index depth, Index chunk) const {
  const double edge = std::sqrt(real(rows) * real(chunk));
  return update_flops(rows, cols, depth) / (figures_.update_gflops.at_most_last(real(depth), edge) * kGiga);
}

Urgent Costs::panel(Index width, Index rows) const {
  const bool leaves_on_host = layout_.on_gpu && layout_.exchanges_rows();
  return read(leaves_on_host ? figures_.shared_panel : figures_.panel, width, real(rows));
}

Urgent Costs::gathered_panel(Index width, Index height) const {
  // The parts are copied into the whole and out again.
  const double copies = 4 * gigabytes(real(width) * real(height)) / figures_.memory_gb_per_s;
  return read(figures_.panel, width, real(height - width)) + Urgent::exclusive(copies);
}

Urgent Costs::prepare(Index width, Index cols) const {
  if (cols == 0) return {};
  const double piece = real(cols) / real(layout_.rows.processes);
  const Urgent of_piece = read(figures_.prepare, width, piece);
  if (!layout_.exchanges_rows()) return of_piece;
  // Besides: the piece is put in order, the displaced rows pass a buffer, and all pieces are copied into U.
  const double copied = real(width) * (2 * piece + real(cols));
  return of_piece + Urgent::exclusive(2 * gigabytes(copied) / figures_.memory_gb_per_s);
}

double Costs::back_solve(Index block) const {
  const double n = real(layout_.problem.n);
  const double rows = real(layout_.local_rows);
  // The process columns work at once, except on the rows that are solved before their next turn.
  const double soon = real(layout_.cols.processes - 1) * real(block) / real(layout_.rows.processes);
  const double elements = rows * real(layout_.local_cols) / 2 + n * std::min(soon, rows / 2);
  const double seconds =
      n * figures_.back_solve_us_per_row * kMicro + gigabytes(elements) / figures_.memory_gb_per_s;
  if (!layout_.streams()) return seconds;
  // The first columns gave their room away, and their triangle of U is read over the link.
  const double evicted = 1 - real(layout_.device_cols) / real(layout_.local_cols);
  return seconds +
         gigabytes(evicted * evicted * rows * real(layout_.local_cols) / 2) / figures_.host_link.gb_per_s;
}

}  // namespace tandem::model
