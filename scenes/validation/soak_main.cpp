// Plays at random for a long time, and watches the peak of memory as it goes.
#include "scenes/soak.h"

#include <charconv>
#include <cstdio>
#include <cstring>

#if __has_include(<sys/resource.h>)
#include <sys/resource.h>
#endif

namespace {

/// In the system's own unit, which on Linux is kB; 0 where it is unknown.
long peak_memory() {
#if __has_include(<sys/resource.h>)
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
#else
    return 0;
#endif
}

bool read_count(const char* text, unsigned& count) {
    const char* end = text + std::strlen(text);
    const auto [stop, error] = std::from_chars(text, end, count);
    return error == std::errc{} && stop == end;
}

} // namespace

int main(int argc, char** argv) {
    unsigned minutes = 60;
    unsigned seed = 1;
    if (argc > 3 || (argc > 1 && !read_count(argv[1], minutes)) || (argc > 2 && !read_count(argv[2], seed))) {
        std::fputs("Usage: spall-soak [SIMULATED_MINUTES [SEED]]\n", stderr);
        return 2;
    }
    spall::scenes::Soak soak(seed);
    long peak_halfway = 0;
    for (unsigned minute = 1; minute <= minutes; ++minute) {
        while (double(soak.world().stats().steps) * soak.world().dt() < 60.0 * minute - 1) {
            if (const spall::Status status = soak.play_round(); !status) {
                std::fprintf(stderr, "%s\n", status.error().message.c_str());
                return 1;
            }
        }
        std::printf("minute %u: %zu bodies, peak memory %ld\n", minute, soak.world().stats().bodies, peak_memory());
        std::fflush(stdout);
        if (minute == minutes / 2) peak_halfway = peak_memory();
    }
    // A short run has yet to meet its largest heap.
    if (minutes >= 20 && peak_memory() > peak_halfway + peak_halfway / 10) {
        std::fputs("Memory grew by more than a tenth in the second half.\n", stderr);
        return 1;
    }
    return 0;
}
