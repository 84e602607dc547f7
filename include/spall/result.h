// How Spall reports failure: as a value with a message, in every build.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>

namespace spall {

enum class ErrorKind : std::uint8_t {
    bad_input,   ///< The caller's data is at fault; the message says where and why.
    unavailable, ///< Something that this machine or build lacks, such as a GPU.
    failed,      ///< Anything else: a full disk, a lost device.
};

struct Error {
    std::string message;
    ErrorKind kind = ErrorKind::bad_input;
};

/// A value, or the reason why there is none. Test it before you dereference it.
template <class T> class [[nodiscard]] Result {
public:
    Result(T value) : state_(std::in_place_index<0>, std::move(value)) {}
    Result(Error error) : state_(std::in_place_index<1>, std::move(error)) {}

    explicit operator bool() const { return state_.index() == 0; }
    T& operator*() & { return std::get<0>(state_); }
    const T& operator*() const& { return std::get<0>(state_); }
    T operator*() && { return std::get<0>(std::move(state_)); }
    T* operator->() { return &std::get<0>(state_); }
    const T* operator->() const { return &std::get<0>(state_); }
    const Error& error() const { return std::get<1>(state_); }

private:
    std::variant<T, Error> state_;
};

/// Success, or the reason for failure.
class [[nodiscard]] Status {
public:
    Status() = default;
    Status(Error error) : state_(std::move(error)) {}

    explicit operator bool() const { return state_.index() == 0; }
    const Error& error() const { return std::get<1>(state_); }

private:
    std::variant<std::monostate, Error> state_;
};

} // namespace spall
