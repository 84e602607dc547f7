// A copy on the host of a buffer's records, fetched when they are asked for.
#pragma once

#include "gpu/machine.h"

#include <vector>

namespace spall::gpu {

/// A few questions fetch only the pages that they touch; after that, it fetches everything.
template <class Record> class Mirror {
public:
    explicit Mirror(Store store) : store_(store) {}

    bool empty() const { return fetches_ == 0; }
    void forget() { fetches_ = 0; }

    /// A device that has failed leaves the record as it last was, and the next step reports the failure.
    const Record& at(Machine& machine, std::size_t index, std::size_t count) {
        if (fetches_ == 0) {
            records_.resize(count);
            fetched_.assign(count / page_size + 1, false);
        }
        if (!fetched_[index / page_size]) {
            const bool all = ++fetches_ > max_page_fetches + count / (64 * page_size);
            const std::size_t first = all ? 0 : index / page_size * page_size;
            const std::size_t size = all ? count : std::min(page_size, count - first);
            (void)machine.read({machine.reading(store_, first, std::span(records_).subspan(first, size))});
            if (all) fetched_.assign(fetched_.size(), true);
            fetched_[index / page_size] = true;
        }
        return records_[index];
    }

private:
    static constexpr std::size_t page_size = 1024;
    static constexpr std::size_t max_page_fetches = 4;

    Store store_;
    std::vector<Record> records_;
    std::vector<bool> fetched_;
    std::size_t fetches_ = 0;
};

} // namespace spall::gpu
