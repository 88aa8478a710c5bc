#include "ui/state/sizes.h"

#include "core/document/size_guide.h"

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

bool BoundSizes::isExample(SymbolId symbol) const {
    return !isChosen(symbol) && allValues_.contains(shown_.inference().names[symbol]);
}

void BoundSizes::follow(const ViewChange& change) {
    if (change.ofDocument) bind();
}

void BoundSizes::bind() {
    allValues_ = shown_.document().guide().examples(values());
    allValues_.insert(values().begin(), values().end());
    binding_ = Binding(shown_.inference(), allValues_);
    job_.start([this, document = shown_.sharedDocument(),
                binding = binding_](const Progress& progress) -> std::function<void()> {
        return [this, closer = document->inferredAt(binding, progress)] {
            if (!closer) return;
            binding_ = *closer;
            Q_EMIT changed();
        };
    });
}

void BoundSizes::rebind() {
    if (!shown_.isLoaded()) return;
    bind();
    Q_EMIT changed();
}

} // namespace shapescope
