// What each function of spall_c.h is made of. Faults are thrown, as far as `call`; see text/bad_input.h.
#pragma once

#include "core/lists.h"
#include "player/scene_reader.h"

#include <spall/spall_c.h>

#include <any>
#include <mutex>

namespace spall::c {

void forget_warnings() noexcept;
void warn(std::span<const std::string> messages);
/// Keeps the message of the exception in flight for `spall_error`.
spall_status report_exception() noexcept;

/// Clears `results`, which may be null, and runs `work`.
template <class Work, class... Results> spall_status call(const Work& work, Results*... results) noexcept {
    forget_warnings();
    ((results != nullptr ? void(*results = {}) : void()), ...);
    try {
        work();
        return SPALL_OK;
    } catch (...) {
        return report_exception();
    }
}

template <class T> T* needed(T* pointer, std::string_view name) {
    if (pointer == nullptr) refuse("`", name, "` is NULL");
    return pointer;
}

template <class T> std::span<T> given(T* items, std::size_t count, std::string_view name) {
    return {count == 0 ? items : needed(items, name), count};
}

/// A copy, for `spall_free`.
void* copied(const void* data, std::size_t bytes);

/// A call that returns what `work` does.
template <class T, class Work> spall_status give(T* result, const Work& work) noexcept {
    return call(
        [&] {
            needed(result, "the pointer for the result");
            *result = work();
        },
        result);
}

/// The same, for a caller who need not want it.
template <class T, class Work> spall_status offer(T* result, const Work& work) noexcept {
    T unwanted;
    return give(result != nullptr ? result : &unwanted, work);
}

template <class T, class Work> spall_status give_list(T** items, std::size_t* count, const Work& work) noexcept {
    return call(
        [&] {
            needed(items, "the pointer for the list");
            needed(count, "the pointer for the list's length");
            const std::vector<T> list = work();
            *items = static_cast<T*>(copied(list.data(), list.size() * sizeof(T)));
            *count = list.size();
        },
        items, count);
}

/// A call's JSON, and what reads it. It passes on the reader's warnings.
class Options {
public:
    explicit Options(const char* text) : document_(text != nullptr ? text : "{}", "options") {}
    Json root() const { return document_.root(); }
    /// Once all is read.
    void finish() const { warn(reader.scene.warnings); }
    /// From "threads". Null for the calling thread alone.
    std::shared_ptr<TaskSystem> thread_pool() const;

    SceneOptions access;
    SceneReader reader{access};

private:
    JsonDocument document_;
};

struct Slot {
    std::any object; ///< A `std::shared_ptr`.
    std::string_view kind;
    std::mutex turn;
};

/// Such as "a world". Each kind of object defines its own.
template <class T> inline constexpr std::string_view kind_of;
template <> inline constexpr std::string_view kind_of<const Asset> = "an asset";
template <> inline constexpr std::string_view kind_of<ScenePlayer> = "a world";

spall_handle keep_slot(std::any object, std::string_view kind);
std::shared_ptr<Slot> find_slot(spall_handle handle, std::string_view kind);

template <class T> spall_handle keep(std::shared_ptr<T> object) { return keep_slot(std::move(object), kind_of<T>); }

/// An object that never changes, and so needs no turn.
template <class T> std::shared_ptr<const T> shared(spall_handle handle) {
    return std::any_cast<std::shared_ptr<const T>>(find_slot(handle, kind_of<const T>)->object);
}

/// One call's turn with an object, which outlasts a release by another thread.
template <class T> class Held {
public:
    explicit Held(spall_handle handle) : slot_(find_slot(handle, kind_of<T>)), turn_(slot_->turn) {}
    T& operator*() const { return *std::any_cast<const std::shared_ptr<T>&>(slot_->object); }
    T* operator->() const { return &**this; }

private:
    std::shared_ptr<Slot> slot_;
    std::lock_guard<std::mutex> turn_;
};

} // namespace spall::c
