#include "signals.h"

#include "io/files/temporary_path.h"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <thread>

#include <fcntl.h>
#ifdef _WIN32
#include <io.h>
#include <windows.h>
#else
#include <unistd.h>
#endif

namespace spall::app {
namespace {

std::atomic<int> caught{0};

/// A handler may do no more than set a flag, so a thread of its own does the work.
void await_interrupt() {
    while (caught == 0) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const auto held = TemporaryPath::lock();
    TemporaryPath::remove_all();
    // Dying of the signal itself tells a shell to stop its script too.
    std::signal(caught, SIG_DFL);
    std::raise(caught);
}

void catch_signal(int number) {
    // One that was ignored, as under nohup, stays so.
    if (std::signal(number, [](int which) { caught = which; }) == SIG_IGN) std::signal(number, SIG_IGN);
}

} // namespace

void prepare_streams() {
#ifdef _WIN32
    // In text mode, each byte 10 of a GLB on standard output would become two.
    _setmode(_fileno(stdout), _O_BINARY);
    static const UINT code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8)) std::atexit([] { SetConsoleOutputCP(code_page); });
#else
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    // Otherwise the next file to be opened would take a closed stream's number, and get its text.
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) == -1) open("/dev/null", O_RDONLY);
    }
#endif
}

void clean_up_on_interrupt() {
    std::thread(await_interrupt).detach();
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
#ifndef _WIN32
    catch_signal(SIGHUP);
#endif
}

void end_if_interrupted() {
    while (caught != 0) std::this_thread::sleep_for(std::chrono::seconds(1));
}

} // namespace spall::app
