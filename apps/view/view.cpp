#include "media.h"

namespace spall::app {

Status view(const ViewOptions& /*options*/) { return Error{"this build has no window yet", ErrorKind::unavailable}; }

} // namespace spall::app
