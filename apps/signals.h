// How the `spall` program meets signals, and standard streams that are closed.
#pragma once

namespace spall::app {

/// Makes a write to a closed stream or pipe, or past a limit on size, fail like any other. On Windows, makes the
/// standard output carry bytes as they are, and the console show UTF-8.
void prepare_streams();
/// From now on an interrupt, a hang-up or a request to terminate removes the temporary files before it ends the
/// program.
void clean_up_on_interrupt();
/// Does not return once one of those has come.
void end_if_interrupted();

} // namespace spall::app
