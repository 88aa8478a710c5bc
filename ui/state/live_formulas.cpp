#include "ui/state/live_formulas.h"

namespace shapescope {

LiveFormulas::LiveFormulas(const ShownModel& shown, QObject* parent) : QObject(parent), shown_(shown) {
    connect(&shown, &ShownModel::documentChanged, this, [this] {
        job_.cancel();
        asked_.reset();
    });
}

const Formulas* LiveFormulas::of(std::span<const NodeId> nodes) {
    if (asked_ && std::ranges::equal(*asked_, nodes)) return formulas_ ? &*formulas_ : nullptr;
    asked_.emplace(nodes.begin(), nodes.end());
    formulas_.reset();
    job_.start([this, document = shown_.sharedDocument(), names = shown_.names(),
                summed = *asked_](const Progress& progress) -> std::function<void()> {
        return [this, written = formulasOf(document->model(), document->inference(), names, summed, progress)] {
            formulas_ = written;
            Q_EMIT arrived();
        };
    });
    return nullptr;
}

} // namespace shapescope
