#pragma once

#include "core/compare/weight_errors.h"
#include "core/weights/health.h"
#include "ui/state/job.h"
#include "ui/state/shown_model.h"

namespace shapescope {

/// What reading all of a model's weights has found. Each is null until it is asked for, and again for a new file.
class WeightReadings : public QObject {
    Q_OBJECT

public:
    WeightReadings(const ShownModel& shown, QObject* parent);

    const std::shared_ptr<const WeightHealth>& health() const { return health_; }
    const std::shared_ptr<const WeightErrors>& errors() const { return errors_; }
    Job& job() { return job_; }

    void check();
    void compareWith(const std::filesystem::path& reference);

Q_SIGNALS:
    void arrived();

private:
    const ShownModel& shown_;
    std::weak_ptr<const Model> model_;
    std::shared_ptr<const WeightHealth> health_;
    std::shared_ptr<const WeightErrors> errors_;
    Job job_{this};
};

} // namespace shapescope
