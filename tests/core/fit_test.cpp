#include "core/analysis/estimated_arena.h"
#include "core/analysis/kv_cache.h"
#include "core/document/size_guide.h"
#include "core/fit/budget.h"
#include "tests/support/language_files.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class FitTest : public QObject {
    Q_OBJECT

    static FitAnswer answer(const Opened& opened, Int budget, SymbolValues chosen = {}) {
        return answerFit(FootprintModel(*opened.document, Model::kMainGraph), {budget, std::move(chosen)});
    }

private Q_SLOTS:
    void aBudgetIsReadAsPeopleWriteIt() {
        QCOMPARE(parseBudget("8 GiB"), Int{8} << 30);
        QCOMPARE(parseBudget(" 512mb"), 512'000'000);
        QCOMPARE(parseBudget("1.5g"), Int{3} << 29);
        for (const char* text : {"", "GiB", "-1 GiB", "8 apples", "nan", "1e30"})
            VERIFY_CONTAINS(errorOf([&] { parseBudget(text); }), "is no budget");
    }

    void aCacheIsKnownByItsStructure() {
        const Opened opened = openGraph(attentionStep(), 20, {{"batch=3", "past=9", "seq=1"}, {}});
        const GraphCache& cache = opened.document->cache(Model::kMainGraph);
        QCOMPARE(cache.entries().size(), 1U);
        QCOMPARE(cache.bytesPerToken(), 32);
        QCOMPARE(cache.bytes(opened.binding), 3 * 10 * 32);

        const Opened plain = openGraph(input("a", "batch,2,past,4") + input("b", "batch,2,seq,4") +
                                       node("Concat", {"a", "b"}, {"y"}, attribute("axis", 2)) + output("y"));
        QVERIFY(plain.document->cache(Model::kMainGraph).isEmpty());
    }

    void aCopiedCacheCountsTwice() {
        const Opened opened = openGraph(attentionStep());
        const Footprint parts = answer(opened, 1 << 20, {{"batch", 1}, {"past", 99}, {"seq", 1}}).footprint.value();
        QCOMPARE(parts.cache, (99 + 100) * 32);
        QCOMPARE(parts.activations, 2 * 32 + 100 * 32 + 2 * 100 * 4);
    }

    void theLargestSizeMeetsTheConstraints() {
        const Opened opened = openGraph(input("x", "1,1,height,8") + output("y") +
                                        node("SpaceToDepth", {"x"}, {"y"}, attribute("blocksize", 8)));
        const LargestFit fit = answer(opened, Int{64} * 100).largest.at(0);
        QCOMPARE(fit.size, 96);
        QCOMPARE(fit.footprint.total(), 64 * 96);
        QVERIFY(!answer(opened, 64).largest.at(0).size);
    }

    void aLanguageModelFitsByItsCache() {
        const Opened opened(saveLlamaFolder("fitting", llamaSettings()));
        const FitAnswer found = answer(opened, 4864 * 4 + 128 * 1000, {{"batch", 2}, {"context", 100}});
        QVERIFY(found.fits());
        QCOMPARE(found.largest.at(0).size, 10);
        QCOMPARE(found.largest.at(1).size, 500);
        QCOMPARE(found.map.value().totals.size(), found.map.value().rows.size() * found.map.value().columns.size());
    }

    void noTwoLiveTensorsShareBytesOfAnEstimatedArena() {
        const Opened opened(sourcePath("tests/data/vision_int8.tflite"));
        const Binding binding(opened.inference(), opened.document->guide().examples({}));
        const Arena arena = arenasAt(opened.model(), binding, Model::kMainGraph).at(0);
        QVERIFY(arena.isEstimate && arena.tensors.size() > 5 && arena.mostInUse <= arena.bytes);
        for (const PlannedTensor& a : arena.tensors) {
            for (const PlannedTensor& b : arena.tensors) {
                const bool meet = &a != &b && a.first <= b.last && b.first <= a.last;
                QVERIFY(!meet || a.offset + a.bytes <= b.offset || b.offset + b.bytes <= a.offset);
            }
        }
    }
};

const bool kFit = addSuite<FitTest>("fit");

} // namespace shapescope::test

#include "fit_test.moc"
