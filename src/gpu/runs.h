// Gathers records into one write for each run of indices.
#pragma once

#include "gpu/machine.h"

#include <map>

namespace spall::gpu {

/// No index may come twice between sendings.
template <class Record> class Runs {
public:
    void put(std::size_t first, std::span<const Record> records) {
        if (records.empty()) return;
        auto run = runs_.extract(first);
        std::vector<Record>& joined = runs_[first + records.size()];
        if (run) joined = std::move(run.mapped());
        joined.insert(joined.end(), records.begin(), records.end());
    }
    void put(std::size_t index, const Record& record) { put(index, {&record, 1}); }

    bool holds(std::size_t index) const {
        const auto run = runs_.upper_bound(index);
        return run != runs_.end() && run->first - run->second.size() <= index;
    }

    void send(Machine& machine, Store store) {
        for (const auto& [end, run] : runs_) machine.write<Record>(store, end - run.size(), run);
        runs_.clear();
    }

private:
    std::map<std::size_t, std::vector<Record>> runs_; ///< By the index after their last.
};

} // namespace spall::gpu
