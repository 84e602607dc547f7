// This program has no way to carry on after an error, so it throws each one to `main`.
#pragma once

#include <spall/result.h>

#include <stdexcept>

template <class T> T must(spall::Result<T> result) {
    if (!result) throw std::runtime_error(result.error().message);
    return *std::move(result);
}

inline void must(const spall::Status& status) {
    if (!status) throw std::runtime_error(status.error().message);
}
