#pragma once

#include "core/model/model.h"
#include "core/weights/statistics.h"
#include "ui/state/job.h"

namespace shapescope {

/// The statistics of the tensor that was last asked about, if it is small enough to read unbidden.
class LiveStatistics : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    /// Null until `arrived`, and for good if the tensor is large or cannot be read.
    const Statistics* of(const TensorPtr& tensor);

Q_SIGNALS:
    void arrived();

private:
    std::weak_ptr<const StoredTensor> asked_;
    std::optional<Statistics> found_;
    Job job_{this};
};

} // namespace shapescope
