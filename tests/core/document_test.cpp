#include "core/analysis/marks.h"
#include "core/analysis/search.h"
#include "core/base/text.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class DocumentTest : public QObject {
    Q_OBJECT

    static Opened with(const SizeFlags& flags) {
        return openGraph(input("a=b:0", "past + seq,2*d + 1") + input("x", "seq,3") + input("any", "*", 0) +
                             node("Relu", {"x"}, {"y"}) + valueInfo("y", "seq,3"),
                         20, flags);
    }
    static QString problem(const SizeFlags& flags) {
        return errorOf([&] { with(flags); });
    }

private Q_SLOTS:
    void inputsSolveForTheirSymbols() {
        const Opened opened = with({{}, {"a=b:0=9x7", "x=4x3", "any=scalar:int64"}});
        QCOMPARE(opened.binding.value(opened.inference().findSymbol("past")), 5);
        QCOMPARE(opened.binding.value(opened.inference().findSymbol("d")), 3);
        QCOMPARE(opened.type("y") + opened.sizes("y"), "f32 [seq, 3][4, 3]");
        QCOMPARE(opened.type("any"), "i64 []");
    }

    void whatIfChangesFixedAxes() {
        QCOMPARE(with({{}, {"x=[seq,channels]"}}).type("y"), "f32 [seq, channels]");
        const Opened changed = with({{}, {"x=4x5"}});
        QCOMPARE(changed.type("y"), "f32 [seq, 5]");
        QCOMPARE(changed.notices(), "");
    }

    void zeroIsASizeToo() {
        const Bytes graph =
            input("x", "n") + ints("zero", {0}) + ints("one", {1}) + node("Slice", {"x", "zero", "one"}, {"y"});
        QCOMPARE(openGraph(graph).type("y"), "f32 [1]");
        QCOMPARE(openGraph(graph, 20, {{"n=0"}, {}}).sizes("y"), "[0]");
    }

    void mistakesListWhatExists() {
        QCOMPARE(problem({{"sq=2"}, {}}), "there is no symbol \"sq\"; the symbols are: past, seq, d");
        QCOMPARE(problem({{}, {"z=2"}}), "there is no input \"z\"; the inputs are: a=b:0, x, any");
        VERIFY_CONTAINS(problem({{}, {"x=2"}}), "has rank 1, but that input has rank 2");
        VERIFY_CONTAINS(problem({{}, {"x=2,3"}}), "is not a size");
        VERIFY_CONTAINS(problem({{"seq=-1"}, {}}), "0 or more");
        VERIFY_CONTAINS(problem({{"seq=2"}, {"x=4x3"}}), "the other sizes make it 2");
        VERIFY_CONTAINS(problem({{}, {"a=b:0=9x8"}}), "no size of 0 or more gives that");
    }

    void costsMatchPublishedFigures() {
        const auto path = sourcePath("tests/data/resnet18_no_weights.onnx");
        const Opened sized(path, {{}, {"image=1x3x224x224"}});
        QCOMPARE(sized.document->cost().macs(sized.binding), 1814073344); // torchvision: 1.814 G
        QCOMPARE(sized.document->cost().peakActivationBytes(sized.binding),
                 2 * 64 * 112 * 112 * 4); // the first Relu's two sides
        const Opened free(path);
        QCOMPARE(free.document->cost().macs(free.binding), std::nullopt);
    }

    void searchCombinesWordsOverAllGraphs() {
        const Opened opened = openGraph(
            input("x", "seq,8", 10) + input("flag", "", kBool) + node("Relu", {"x"}, {"a"}, named("/enc/First")) +
            node("Cast", {"a"}, {"b"}, named("/enc/Second") + attribute("to", kFloat)) +
            node("If", {"flag"}, {"y"},
                 named("choice") + body("then_branch", node("Relu", {"b"}, {"t"}, named("inner")) + output("t")) +
                     body("else_branch", output("b"))));
        const auto found = [&](std::string_view query) {
            Names names;
            for (const SearchHit& hit : search(opened.model(), SearchIndex(opened.model()), opened.inference(),
                                               opened.inference().names, query)) {
                names.push_back(hit.node ? opened.model().nodes[hit.node].name : opened.model().values[hit.value].name);
            }
            return joined(names, " ");
        };
        QCOMPARE(found("op:relu"), "/enc/First inner");
        QCOMPARE(found("op:Relu dtype:float16 dim:seq"), "/enc/First");
        QCOMPARE(found("ENC"), "/enc/First /enc/Second");
        QCOMPARE(found("dtype:f16 dim:8"), "x a");
        QCOMPARE(found("re:^(fl|ch)"), "choice flag");
        QCOMPARE(found("dim:9"), "");
        VERIFY_CONTAINS(errorOf([&] { found("/(/"); }), "invalid regular expression");
    }

    void reachFollowsOneDirection() {
        const Opened opened = openGraph(input("x", "n") + node("Relu", {"x"}, {"a"}) + node("Relu", {"a"}, {"b"}) +
                                        node("Relu", {"x"}, {"c"}));
        const auto lit = [&](Flow flow) {
            const Marks marks = reachable(opened.model(), {}, opened.value("a"), flow);
            std::string names;
            for (const ValueId id : marks.values.ids()) names += marks.values[id] ? opened.model().values[id].name : "";
            return names;
        };
        QCOMPARE(lit(Flow::Upstream), "xa");
        QCOMPARE(lit(Flow::Downstream), "ab");
    }

    void cancellingStopsTheWork() {
        const std::stop_source source;
        source.request_stop();
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 openDocument(sourcePath("tests/data/cnn_qdq.onnx"), {}, {}, {source.get_token(), {}}));
    }
};

const bool kDocumentTestAdded = addSuite<DocumentTest>("document");

} // namespace shapescope::test

#include "document_test.moc"
