#include "call.h"

#include <cstdlib>
#include <cstring>
#include <unordered_map>

namespace spall::c {
namespace {

/// Plain arrays, since an error may be for want of memory, and a destructor for each thread would keep a host from
/// unloading the library.
thread_local std::array<char, 2048> error_text;
thread_local std::array<char, 4096> warning_text;

struct Slots {
    std::mutex mutex;
    std::unordered_map<spall_handle, std::shared_ptr<Slot>> by_handle;
    /// Far from 0, so that a count or an index is never taken for a handle.
    spall_handle last = spall_handle{0x5A11} << 32U;
};

/// Never destroyed: a host's finalisers may run while the process exits, when a world's threads are gone.
Slots& slots() {
    static auto* const only = new Slots;
    return *only;
}

/// As much as fits, in whole characters.
void append_to(std::span<char> text, std::string_view more) noexcept {
    const std::size_t used = std::strlen(text.data());
    std::size_t size = std::min(more.size(), text.size() - 1 - used);
    while (size > 0 && size < more.size() && (more[size] & 0xC0) == 0x80) --size;
    text[used + more.copy(&text[used], size)] = 0;
}

spall_status fail(spall_status status, std::string_view message) noexcept {
    error_text[0] = 0;
    append_to(error_text, message);
    return status;
}

} // namespace

void forget_warnings() noexcept { warning_text[0] = 0; }

void warn(std::span<const std::string> messages) {
    for (const std::string& message : messages) append_to(warning_text, message + '\n');
}

spall_status report_exception() noexcept {
    try {
        throw;
    } catch (const Error& error) {
        return fail(SPALL_BAD_INPUT + static_cast<spall_status>(error.kind), error.message);
    } catch (const std::bad_alloc&) {
        return fail(SPALL_FAILED, "out of memory");
    } catch (const std::exception& exception) {
        return fail(SPALL_FAILED, exception.what());
    } catch (...) {
        return fail(SPALL_FAILED, "an unknown exception");
    }
}

void* copied(const void* data, std::size_t bytes) {
    if (bytes == 0) return nullptr;
    void* const copy = std::malloc(bytes);
    if (copy == nullptr) throw std::bad_alloc();
    return std::memcpy(copy, data, bytes);
}

std::shared_ptr<TaskSystem> Options::thread_pool() const {
    const auto threads = static_cast<int>(root()["threads"].whole_or(1, 0, 256));
    return threads == 1 ? nullptr : make_thread_pool(threads);
}

spall_handle keep_slot(std::any object, std::string_view kind) {
    auto slot = std::make_shared<Slot>();
    slot->object = std::move(object);
    slot->kind = kind;
    const std::lock_guard lock(slots().mutex);
    return slots().by_handle.emplace(++slots().last, std::move(slot)).first->first;
}

std::shared_ptr<Slot> find_slot(spall_handle handle, std::string_view kind) {
    const std::lock_guard lock(slots().mutex);
    const auto found = slots().by_handle.find(handle);
    if (found == slots().by_handle.end()) refuse("the handle of ", kind, " has been released, or never was one");
    if (found->second->kind != kind) refuse("the handle is of ", found->second->kind, ", not of ", kind);
    return found->second;
}

} // namespace spall::c

using namespace spall;
using namespace spall::c;

const char* spall_error(void) { return error_text.data(); }
const char* spall_warnings(void) { return warning_text.data(); }
uint32_t spall_version(void) { return 10000 * SPALL_VERSION_MAJOR + 100 * SPALL_VERSION_MINOR + SPALL_VERSION_PATCH; }
void spall_free(void* list) { std::free(list); }

spall_status spall_release(spall_handle handle) {
    return call([&] {
        std::unique_lock lock(slots().mutex);
        const auto released = slots().by_handle.extract(handle);
        // A world takes a while to destroy.
        lock.unlock();
        if (!released && handle != 0) refuse("the handle has been released, or never was one");
    });
}
