// Records in reusable slots, found by generational ids.
#pragma once

#include "core/assert.h"
#include "core/fields.h"
#include "core/lists.h"

#include <cstdint>
#include <utility>

namespace spall {

using Slot = std::uint32_t;
inline constexpr Slot no_slot = ~Slot{0};

/// Plain data. A slot's generation is odd while it is in use.
template <class Handle, class Record> class SlotPool {
public:
    /// The slot that a record will get once `earlier` others have been added. The back end is asked with it first,
    /// so that nothing has to be undone if it refuses.
    Slot upcoming(std::size_t earlier) const {
        return earlier < free_.size() ? free_[free_.size() - 1 - earlier]
                                      : static_cast<Slot>(records_.size() + earlier - free_.size());
    }

    std::vector<Slot> upcoming_slots(std::size_t count) const {
        return tabulated(count, [&](std::size_t i) { return upcoming(i); });
    }

    /// `stamp` is a hash of what is added; see `Id`.
    Handle add(Record record, std::uint64_t stamp) {
        const Slot slot = upcoming(0);
        if (!free_.empty()) free_.pop_back();
        records_.resize(std::max(slot_count(), slot + 1));
        generations_.resize(slot_count());
        stamps_.resize(slot_count());
        records_[slot] = std::move(record);
        ++generations_[slot];
        stamps_[slot] = static_cast<std::uint32_t>(stamp) | 1U;
        return id(slot);
    }

    void remove(Slot slot) {
        SPALL_ASSERT(used(slot));
        records_[slot] = {};
        ++generations_[slot];
        free_.push_back(slot);
    }

    bool used(Slot slot) const { return slot < generations_.size() && generations_[slot] % 2 == 1; }
    bool contains(Handle id) const {
        return used(id.index) && generations_[id.index] == id.generation && has_given_out(id);
    }
    /// Only a slot's latest stamp is kept, so an id of an earlier generation gets the benefit of the doubt.
    bool has_given_out(Handle given) const {
        if (given.index >= slot_count()) return false;
        const Handle own = id(given.index);
        if (given.generation != own.generation) return given.generation < own.generation;
        return given.stamp == own.stamp || given.stamp == 0 || own.stamp == 0;
    }
    Handle id(Slot slot) const { return {slot, generations_[slot], slot < stamps_.size() ? stamps_[slot] : 0}; }
    std::vector<Handle> ids() const {
        std::vector<Handle> all;
        for_each([&](Slot slot) { all.push_back(id(slot)); });
        return all;
    }
    Record& operator[](Slot slot) { return records_[slot]; }
    const Record& operator[](Slot slot) const { return records_[slot]; }
    std::size_t size() const { return records_.size() - free_.size(); }
    Slot slot_count() const { return static_cast<Slot>(records_.size()); }

    /// Calls `visit(slot)` for each slot in use, in rising order.
    template <class Visit> void for_each(const Visit& visit) const {
        for (Slot slot = 0; slot < slot_count(); ++slot) {
            if (used(slot)) visit(slot);
        }
    }

    /// Whether one that was read from a save has a generation for each slot, and lists just its free slots.
    bool is_sound() const {
        if (generations_.size() != records_.size()) return false;
        std::vector<bool> listed(records_.size());
        for (const Slot slot : free_) {
            if (slot >= listed.size() || listed[slot]) return false;
            listed[slot] = true;
        }
        for (Slot slot = 0; slot < slot_count(); ++slot) {
            if (listed[slot] == used(slot)) return false;
        }
        return true;
    }

private:
    std::vector<Record> records_;
    std::vector<std::uint32_t> generations_, stamps_; ///< An old save has no stamps.
    std::vector<Slot> free_;

    friend SPALL_FIELDS(SlotPool, records_, generations_, free_, stamps_);
};

} // namespace spall
