#pragma once

namespace jarhost::lite {

// Parses the arguments, and runs the command that they name. Throws if either fails.
void run_command_line(int argc, char** argv);

}  // namespace jarhost::lite
