#include <QStringEncoder>

#include "core/target/support_report.h"
#include "tests/support/recordings.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class TargetTest : public QObject {
    Q_OBJECT

    static Support supportOf(const Opened& opened, const std::string& text) {
        return supportOn(loadTarget(save(text, "target.txt").string()), opened.model(), opened.inference(),
                         Model::kMainGraph);
    }
    /// "Exp: it is not in the list"
    static QString refusals(const std::string& text) {
        QStringList all;
        for (const Support::Group& group : supportOf(Opened(save(threeSteps())), text).groups) {
            if (group.side == Support::Side::Refused) all += QString::fromStdString(group.op + ": " + group.reason);
        }
        return all.join("; ");
    }

private Q_SLOTS:
    void theBundledTargetsNameTheirSources() {
        QCOMPARE(bundledTargets().size(), 4U);
        for (const auto& [name, text] : bundledTargets()) {
            const Target target = loadTarget(std::string(name));
            QVERIFY(target.entries.size() > 50 && !target.source.empty() && !target.formats.empty());
        }
    }

    void aListIsTakenAsPeoplePasteIt() {
        const QByteArray wide = QStringEncoder(QStringEncoder::Utf16, QStringEncoder::Flag::WriteBom)(u"Relu\r\nNeg");
        for (const std::string& text :
             {std::string("Relu\nNeg\n"), std::string("\xEF\xBB\xBFrelu, NEG\r\n"), std::string(R"(["Relu", "Neg"])"),
              std::string("- `Relu`\n- `Neg` # Exp"), std::string("aten.relu.default;aten::neg"), wide.toStdString()})
            QCOMPARE(refusals(text), "Exp: it is not in the list");
    }

    void eachLimitGivesItsReason() {
        QCOMPARE(refusals("Relu Neg\nExp: dtypes f16 i8"), "Exp: it has float32");
        QCOMPARE(refusals("Relu Neg\nExp: rank 3-4"), "Exp: rank 2 is below 3");
        QCOMPARE(refusals("Relu Neg\nExp: dtypes f32; opset 1-12"), "Exp: opset 20 is above 12");
        QCOMPARE(refusals("Relu Neg\nExp: dynamic no"), "Exp: a size is dynamic");
        QCOMPARE(refusals("dynamic: inputs\nRelu Neg Exp"), "");
        VERIFY_CONTAINS(refusals("rank: 1\nRelu Neg Exp"), "Neg: rank 2 is above 1");
    }

    void aBadTargetNamesItsCause() {
        VERIFY_CONTAINS(errorOf([] { refusals("Relu\nrank: many"); }), "line 2: \"many\" is no range");
        VERIFY_CONTAINS(errorOf([] { refusals("# nothing"); }), "it names no operator");
        VERIFY_CONTAINS(errorOf([] { refusals("formats: tflite\nRelu"); }), "tflite");
        VERIFY_CONTAINS(errorOf([] { loadTarget("nowhere"); }), "onnxruntime-cpu");
    }

    void piecesAndCrossingBytesAreCounted() {
        const Opened chain(save(threeSteps()), {{"batch=5"}, {}});
        const Support cut = supportOf(chain, "Relu Neg");
        QCOMPARE(std::pair(cut.takenPieces, cut.refusedPieces), (std::pair<Int, Int>(2, 1)));
        QCOMPARE(cut.crossingBytes(chain.binding), 2 * 5 * 2 * 4);

        const Opened fork = openGraph(input("x", "2") + node("Exp", {"x"}, {"a"}) + node("Exp", {"x"}, {"b"}) +
                                      node("Add", {"a", "b"}, {"y"}) + output("y"));
        QCOMPARE(supportOf(fork, "Add").refusedPieces, 1);
    }

    void delegatedOperatorsAreGroupedByTheirBackEnd() {
        const Opened opened(sourcePath("tests/data/xnnpack_cnn.pte"));
        const Support support = supportOfDelegates(opened.model(), opened.inference(), Model::kMainGraph);
        QVERIFY(std::ranges::count(support.groups, "XnnpackBackend", &Support::Group::place) > 1);
    }
};

const bool kTarget = addSuite<TargetTest>("target");

} // namespace shapescope::test

#include "target_test.moc"
