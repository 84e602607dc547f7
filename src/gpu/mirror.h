// A copy on the host of a buffer's records.
#pragma once

#include "gpu/machine.h"

#include <deque>
#include <functional>
#include <vector>

namespace spall::gpu {

/// If the device can wait, records are fetched when they are asked for: a few questions fetch only the pages that they
/// touch, and more fetch everything. If not, it holds the last copy that has arrived.
template <class Record> class Mirror {
public:
    /// `prepare` brings the buffer up to date.
    Mirror(Machine& machine, Store store, std::function<void()> prepare)
        : machine_(machine), store_(store), prepare_(std::move(prepare)) {}

    void forget() {
        fetches_ = 0;
        known_.clear();
    }
    /// Whether a question will be answered without the device.
    bool holds(std::size_t index) const { return !machine_.can_wait() || (index < known_.size() && known_[index]); }

    /// A device that has failed leaves the record as it last was, and the next step reports the failure.
    const Record& at(std::size_t index, std::size_t count) {
        if (records_.size() < count) records_.resize(count);
        if (holds(index)) return records_[index];
        const bool all = ++fetches_ > max_page_fetches + count / (64 * page_size);
        const std::size_t first = all ? 0 : index / page_size * page_size;
        const std::size_t size = all ? count : std::min(page_size, count - first);
        prepare_();
        (void)machine_.read({machine_.reading(store_, first, std::span(records_).subspan(first, size))});
        note_known(first, size);
        return records_[index];
    }

    /// Shows a record at once, and keeps it through the copies that are already on their way.
    void amend(std::size_t index, const Record& record) {
        if (records_.size() <= index) records_.resize(index + 1);
        records_[index] = record;
        note_known(index, 1);
        if (!copies_.empty()) copies_.back()->amendments.emplace_back(index, record);
    }

    void send_for(std::size_t count) {
        if (count == 0) return;
        const auto copy = copies_.emplace_back(std::make_shared<Copy>());
        copy->records.resize(count);
        machine_.send_for(copy, {machine_.reading<Record>(store_, 0, copy->records)});
    }

    void take_arrivals() {
        if (copies_.empty() || !copies_.front()->arrived) return;
        while (copies_.size() > 1 && copies_[1]->arrived) copies_.pop_front();
        records_.resize(std::max(records_.size(), copies_.front()->records.size()));
        std::ranges::copy(copies_.front()->records, records_.begin());
        for (const auto& copy : copies_) {
            for (const auto& [index, record] : copy->amendments) records_[index] = record;
        }
        copies_.pop_front();
    }

private:
    static constexpr std::size_t page_size = 1024;
    static constexpr std::size_t max_page_fetches = 4;

    struct Copy : GpuDevice::Delivery {
        std::vector<Record> records;
        std::vector<std::pair<std::size_t, Record>> amendments; ///< Made after it was sent for.
    };

    void note_known(std::size_t first, std::size_t size) {
        if (known_.size() < first + size) known_.resize(first + size);
        std::fill_n(known_.begin() + std::ptrdiff_t(first), size, true);
    }

    Machine& machine_;
    Store store_;
    std::function<void()> prepare_;
    std::vector<Record> records_;
    std::vector<bool> known_;
    std::size_t fetches_ = 0;
    std::deque<std::shared_ptr<Copy>> copies_;
};

} // namespace spall::gpu
