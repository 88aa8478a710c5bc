#include "core/base/rare.h"

#include "tests/support/suite.h"

namespace shapescope::test {

class RareTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aCopyIsEditedOnItsOwn() {
        const Rare<std::string> original = std::string("relu");
        Rare<std::string> copy = original;
        copy.edit() += "6";
        QCOMPARE(*original, "relu");
        QCOMPARE(*copy, "relu6");
    }

    void editingOneBlankLeavesTheOthersBlank() {
        Rare<std::string> edited;
        edited.edit() = "relu";
        QCOMPARE(*Rare<std::string>(), "");
        QVERIFY(edited != Rare<std::string>());
        edited.edit().clear();
        QVERIFY(edited == Rare<std::string>());
    }

    void aBoxTellsNothingFromAnEmptyItem() {
        Boxed<std::string> box;
        QCOMPARE(box.valueOr("none"), "none");
        box.emplace();
        QCOMPARE(Boxed<std::string>(box).valueOr("none"), "");
        box.reset();
        QVERIFY(!box);
    }
};

const bool kRareTestAdded = addSuite<RareTest>("rare");

} // namespace shapescope::test

#include "rare_test.moc"
