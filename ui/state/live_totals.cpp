#include "ui/state/live_totals.h"

#include "core/document/shipping_summary.h"
#include "core/language/language_summary.h"

namespace shapescope {
namespace {

DType mostStoredDType(const Model& model, const Inference& inference) {
    std::map<DType, double> bytes;
    for (const ValueId id : model.values.ids()) {
        const TensorType& type = inference.types[id];
        if (const Int count = parameterCount(model.values[id], type); count > 0)
            bytes[type.dtype] += static_cast<double>(bytesOf(type.dtype, count).value_or(0));
    }
    const auto most = std::ranges::max_element(bytes, {}, &std::pair<const DType, double>::second);
    return most == bytes.end() ? DType::Unknown : most->first;
}

} // namespace

LiveTotals::LiveTotals(const ShownModel& shown, const BoundSizes& sizes, QObject* parent)
    : QObject(parent), shown_(shown), sizes_(sizes) {
    connect(&sizes, &BoundSizes::changed, this, &LiveTotals::addUp);
    connect(&shown, &ShownModel::sceneChanged, this, [this] {
        if (!get()) addUp();
    });
}

const Totals* LiveTotals::get() const {
    const bool areOfThis = shown_.isLoaded() && document_.lock() == shown_.sharedDocument() &&
                           entry_ == shown_.model().entryOf(shown_.graph());
    return areOfThis ? &totals_ : nullptr;
}

void LiveTotals::addUp() {
    job_.start([this, document = shown_.sharedDocument(), entry = shown_.model().entryOf(shown_.graph()),
                binding = sizes_.binding(), cacheDType = sizes_.cacheDType(),
                earlier = get() ? totals_ : Totals()](const Progress& progress) -> std::function<void()> {
        Totals totals = earlier;
        if (!totals.precisions) {
            totals.precisions = std::make_shared<const PrecisionGroups>(
                precisionGroupsOf(document->model(), document->inference(), entry, progress));
            totals.quantised = std::make_shared<const QuantisedParts>(
                quantisedPartsOf(document->model(), document->inference(), entry, *totals.precisions));
            totals.mostStored = mostStoredDType(document->model(), document->inference());
        }
        const CostModel& cost = document->cost(entry);
        const RunCost run = cost.ofRun(binding);
        const LanguageSummary* language = document->language();
        totals.cacheBytes =
            language ? language->cacheBytes(binding, cacheDType) : document->cache(entry).bytes(binding);
        totals.cacheFacts = cacheFacts(*document, binding, entry, cacheDType);
        totals.macs = run.macs;
        totals.peakBytes = run.peakBytes;
        totals.areUpperBounds = run.isAtLimits || cost.isAtUpperBounds();
        return [this, document, entry, totals] {
            totals_ = totals;
            document_ = document;
            entry_ = entry;
            Q_EMIT changed();
        };
    });
}

} // namespace shapescope
