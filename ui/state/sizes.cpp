#include "ui/state/sizes.h"

namespace shapescope {

void ChosenSizes::set(const std::string& name, MaybeInt value) {
    SymbolValues wanted = values_;
    wanted.erase(name);
    if (value) wanted[name] = *value;
    replace(std::move(wanted));
}

void ChosenSizes::update(SymbolValues values) {
    values.insert(values_.begin(), values_.end());
    replace(std::move(values));
}

void ChosenSizes::replace(SymbolValues values) {
    if (values == values_) return;
    values_ = std::move(values);
    Q_EMIT changed();
}

BoundSizes::BoundSizes(std::shared_ptr<ChosenSizes> chosen, const ShownModel& shown, QObject* parent)
    : QObject(parent), chosen_(std::move(chosen)), shown_(shown) {
    connect(chosen_.get(), &ChosenSizes::changed, this, &BoundSizes::rebind);
}

void BoundSizes::follow(const ViewChange& change) {
    if (change.ofDocument) binding_ = Binding(shown_.inference(), values());
}

void BoundSizes::rebind() {
    if (!shown_.isLoaded()) return;
    binding_ = Binding(shown_.inference(), values());
    Q_EMIT changed();
}

} // namespace shapescope
