#include "ui/state/weight_readings.h"

namespace shapescope {

WeightReadings::WeightReadings(const ShownModel& shown, QObject* parent) : QObject(parent), shown_(shown) {
    connect(&shown, &ShownModel::documentChanged, this, [this] {
        if (std::exchange(model_, shown_.document().sharedModel()).lock() == shown_.document().sharedModel()) return;
        job_.cancel();
        health_ = nullptr;
        errors_ = nullptr;
    });
}

void WeightReadings::check() {
    job_.start([this, document = shown_.sharedDocument()](const Progress& progress) -> std::function<void()> {
        return [this, health = std::make_shared<const WeightHealth>(checkWeights(document->model(), progress))] {
            health_ = health;
            errors_ = nullptr;
            Q_EMIT arrived();
        };
    });
}

void WeightReadings::compareWith(const std::filesystem::path& reference) {
    job_.start([this, reference,
                document = shown_.sharedDocument()](const Progress& progress) -> std::function<void()> {
        const SizedDocument other = openDocument(reference, {}, {}, progress);
        return
            [this, errors = std::make_shared<const WeightErrors>(weightErrors(*document, *other.document, progress))] {
                errors_ = errors;
                health_ = nullptr;
                Q_EMIT arrived();
            };
    });
}

} // namespace shapescope
