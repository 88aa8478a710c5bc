#include "core/analysis/search.h"
#include "core/base/text.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

/// "or" and "not" in a search.
class QueryTest : public QObject {
    Q_OBJECT

    static std::string found(std::string_view query) {
        static const Opened kOpened = openGraph(
            input("x", "seq,8", 10) + node("Relu", {"x"}, {"t1"}, named("enc-1")) +
            node("Cast", {"t1"}, {"t2"}, named("enc-up") + attribute("to", kFloat)) +
            node("Relu", {"t2"}, {"t3"}, named("dec")) + node("IsNaN", {"t3"}, {"t4"}, named("check")) +
            node("Not", {"t4"}, {"t5"}, named("flip")) + node("Or", {"t4", "t5"}, {"y"}, named("join")) + output("y"));
        const Model& model = kOpened.model();
        Names names;
        for (const SearchHit& hit :
             search(model, SearchIndex(model), kOpened.inference(), kOpened.inference().names, query))
            names.push_back(hit.node ? model.nodes[hit.node].name : model.values[hit.value].name);
        return joined(names, " ");
    }

private Q_SLOTS:
    void orJoinsTheWordsBesideIt() {
        QCOMPARE(found("op:Cast or op:IsNaN OR flip"), "enc-up check flip");
        QCOMPARE(found("enc op:Cast or op:Relu"), "enc-1 enc-up");
        QCOMPARE(found("dtype:f16 or dtype:f32"), "x t1 t2 t3");
        QCOMPARE(found("op:Cast or dtype:f16"), "enc-1 enc-up x");
    }

    void notLeavesOut() {
        QCOMPARE(found("op:Relu not enc"), "dec");
        QCOMPARE(found("op:Relu -dtype:f32"), "enc-1");
        QCOMPARE(found("-op:Relu -dtype:bool"), "enc-up");
        QCOMPARE(found("-dtype:bool -dtype:f32"), "x t1");
        QCOMPARE(found("op:Relu -\"enc\""), "dec");
        QCOMPARE(found("flip or not dtype:bool op:Not"), "flip");
    }

    void aNodeThatIsLeftOutTakesItsResults() { QCOMPARE(found("-enc dtype:float"), "dec x"); }

    void theyAreWordsWhereTheyAreNoOperators() {
        QCOMPARE(found("or"), "join");
        QCOMPARE(found("not"), "flip");
        QCOMPARE(found("join or"), "join");
        QCOMPARE(found("\"not\" flip"), "flip");
        QCOMPARE(found("enc -1"), "enc-1");
        QCOMPARE(found("\"-up\""), "enc-up");
        QCOMPARE(found("-"), "enc-1 enc-up");
    }
};

const bool kQueryAdded = addSuite<QueryTest>("query");

} // namespace shapescope::test

#include "query_test.moc"
