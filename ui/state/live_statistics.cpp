#include "ui/state/live_statistics.h"

namespace shapescope {

const Statistics* LiveStatistics::of(const TensorPtr& tensor) {
    constexpr Int kMostElements = Int{1} << 24;
    if (asked_.lock() == tensor) return found_ ? &*found_ : nullptr;
    asked_ = tensor;
    found_.reset();
    job_.cancel();
    if (tensor->elementCount() > kMostElements) return nullptr;
    job_.start([this, tensor](const Progress& progress) -> std::function<void()> {
        RealReader reader(tensor);
        return [this, statistics = statisticsOf(reader, progress)] {
            found_ = statistics;
            Q_EMIT arrived();
        };
    });
    return nullptr;
}

} // namespace shapescope
