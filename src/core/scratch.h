// Working memory inside something that is copied.
#pragma once

namespace spall {

/// Copies neither take nor overwrite its contents.
template <class T> struct Scratch : T {
    Scratch() = default;
    Scratch(const Scratch& /*other*/) : T() {}
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment, cert-oop54-cpp): it does nothing.
    Scratch& operator=(const Scratch& /*other*/) noexcept { return *this; }
    ~Scratch() = default;

    void release() { static_cast<T&>(*this) = {}; }
};

} // namespace spall
