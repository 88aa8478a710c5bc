#include <rapidcheck.h>

#include "core/symbolic/assume.h"
#include "core/symbolic/import.h"
#include "core/symbolic/parse.h"
#include "core/symbolic/pool.h"
#include "core/symbolic/print.h"
#include "core/symbolic/prove.h"
#include "tests/support/suite.h"

namespace shapescope::test {

namespace {

struct Symbols {
    ExprPool pool;
    SymbolNames names;

    Expr lookUp(std::string_view name, Interval range = {1, kInfinity}) {
        for (const SymbolId id : names.ids()) {
            if (names[id] == name) return pool.symbol(id);
        }
        names.add(std::string(name));
        return pool.symbol(pool.addSymbol(range));
    }
    Expr parse(std::string_view text) {
        return parseExpr(text, [&](std::string_view name) { return lookUp(name); }).value_or(Expr());
    }
    std::string canonical(std::string_view text) { return print(parse(text), names); }
};

/// An expression, and what plain integer arithmetic makes of it at one point.
struct Sample {
    Expr expr;
    Int value;
};

/// Three symbols with random ranges, and a point within them.
struct RandomWorld : Symbols {
    IdVector<SymbolId, MaybeInt> point;

    RandomWorld() {
        for (const char* name : {"a", "b", "c"}) {
            const Int least = pick(0, 3);
            const Int value = least + pick(0, 20);
            lookUp(name, {least, pick(0, 1) == 0 ? kInfinity : value + pick(0, 5)});
            point.add(value);
        }
    }

    static Int pick(Int least, Int most) { return *rc::gen::resize(100, rc::gen::inRange(least, most + 1)); }

    Sample sample(int depth) {
        if (depth == 0 || pick(0, 5) == 0) {
            const SymbolId id(static_cast<std::size_t>(pick(0, 2)));
            const Int constant = pick(-6, 9);
            return pick(0, 2) == 0 ? Sample{constant, constant} : Sample{pool.symbol(id), *point[id]};
        }
        const auto [a, x] = sample(depth - 1);
        const Int divisor = pick(2, 8);
        const auto [b, y] = pick(0, 2) == 0 ? Sample{divisor, divisor} : sample(depth - 1);
        const auto floored = [](Int top, Int bottom) {
            return static_cast<Int>(std::floor(static_cast<long double>(top) / bottom));
        };
        switch (pick(0, y == 0 ? 6 : 10)) {
            case 0:
                return {a + b, x + y};
            case 1:
                return {a - b, x - y};
            case 2:
                return {a * b, x * y};
            case 3:
                return {minOf(a, b), std::min(x, y)};
            case 4:
                return {maxOf(a, b), std::max(x, y)};
            case 5:
                return {isEqual(a, b), x == y ? 1 : 0};
            case 6:
                return {isAtLeast(a, b), x >= y ? 1 : 0};
            case 7:
                return {floorDiv(a, b), floored(x, y)};
            case 8:
                return {ceilDiv(a, b), -floored(-x, y)};
            case 9:
                return {truncDiv(a, b), x / y};
            default:
                return {floorMod(a, b), x - y * floored(x, y)};
        }
    }

    Sample known(int depth) {
        const Sample result = sample(depth);
        RC_PRE(result.expr.known());
        return result;
    }
};

} // namespace

class SymbolicTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void checkedArithmeticKnowsTheEdges() {
        constexpr Int kRoot = 3037000499; // the largest whose square fits
        QVERIFY(checkedMultiply(kRoot, -kRoot) == -kRoot * kRoot);
        QVERIFY(!checkedMultiply(kRoot + 1, kRoot + 1) && !checkedMultiply(-kRoot - 1, kRoot + 1));
        QVERIFY(checkedMultiply(kMaxInt, -1) == -kMaxInt && checkedMultiply(INT64_MIN, 0) == 0);
        QVERIFY(!checkedMultiply(INT64_MIN, 1) && !checkedMultiply(-1, INT64_MIN) &&
                !checkedMultiply(Int{1} << 62, -2));
        QVERIFY(checkedAdd(kMaxInt, -kMaxInt) == 0 && checkedAdd(kMaxInt - 1, 1) == kMaxInt);
        QVERIFY(checkedAdd(INT64_MIN, 1) == -kMaxInt && checkedAdd(1, INT64_MIN) == -kMaxInt);
        QVERIFY(!checkedAdd(kMaxInt, 1) && !checkedAdd(-kMaxInt, -1) && !checkedAdd(0, INT64_MIN));
    }

    void aFrozenPoolOnlyLendsItsExpressions() {
        Symbols finished;
        const Expr size = finished.parse("min(h, 9) * ((w + 31)//32) + max(h, w)");
        const Expr doubled = size * 2;
        finished.pool.freeze();
        QVERIFY_THROWS_EXCEPTION(std::logic_error, size * 2);
        QVERIFY_THROWS_EXCEPTION(std::logic_error, rangeOf(size));

        Symbols own;
        own.parse("h + w");
        ExprImporter importer(own.pool);
        QCOMPARE(print(importer(size) * 2, own.names), print(doubled, finished.names));
    }

    void printsAsAPersonWould_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* text, const char* expected) { QTest::newRow(text) << text << expected; };
        row("seq + past", "past + seq");
        row("seq + seq + seq", "3*seq");
        row("b*(p + s) // (s + p)", "b");
        row("(6*p + 6*s) // (4*p + 4*s)", "1");
        row("(((((h + 1)//2 + 1)//2 + 1)//2 + 1)//2 + 1)//2", "(h + 31)//32");
        row("h + (7 - h % 7) % 7", "7*((h + 6)//7)");
        row("(h - 3)//2 + 1", "(h - 1)//2");
        row("(4*h + 3)//8", "h//2");
        row("h - 8*(h//8)", "h % 8");
        row("b*p + b*s", "b*(p + s)");
        row("(h//2 + 1)*(w//2 + 1)", "(h//2 + 1)*(w//2 + 1)");
        row("(h//4 + h//4 % 2)//2", "(h + 4)//8");
        row("w - w//2", "(w + 1)//2");
        row("max(w - 2, 0) + min(w, 2)", "w");
        row("w*w", "w**2");
        row("0 - h//2", "-(h//2)");
        row("min(s, p + s)", "s");
        row("min(min(s, 512), 16)", "min(s, 16)");
        row("max(b*s, s)", "b*s");
        row("min(h//2, h)", "h//2");
        row("floor(h/2 - 1/2) + Mod(w, 1)", "(h - 1)//2");
        row("9223372036854775807*s + s", "?");
        row("h//0", "?");
    }
    void printsAsAPersonWould() {
        QFETCH(QString, text);
        QFETCH(QString, expected);
        QCOMPARE(Symbols().canonical(text.toStdString()), expected.toStdString());
    }

    void refusesWhatIsNoExpression() {
        for (const std::string& text : std::vector<std::string>{"batch size", "a.b", "h/2", "f(x)", "(a", "",
                                                                std::string(200, '(') + "a" + std::string(200, ')')}) {
            QVERIFY2(!parseExpr(text, [](std::string_view) { return Expr(1); }), text.c_str());
        }
    }

    void assumptionsNarrowRangesAndReplaceSymbols() {
        Symbols s;
        const Expr capped = s.parse("min(past + seq, 512)");
        assumeAtLeast(512, s.parse("past + seq"));
        QCOMPARE(rangeOf(s.parse("seq")).max, 511);
        QCOMPARE(print(simplified(capped), s.names), "past + seq");
        assumeEqual(s.parse("total"), s.parse("past + seq"));
        QCOMPARE(print(simplified(s.parse("2*total - seq")), s.names), "2*past + seq");
    }

    void agreesWithPlainArithmetic() {
        QVERIFY(rc::check([] {
            RandomWorld world;
            const auto [expr, value] = world.known(3);
            RC_ASSERT(evaluate(expr, world.point).value_or(value + 1) == value);
            RC_ASSERT(rangeOf(expr).contains(value));
            RC_ASSERT(intervalOf(expr, world.pool.knowledge().ranges).contains(value));
        }));
    }

    void printedTextMeansTheSame() {
        QVERIFY(rc::check([] {
            RandomWorld world;
            const auto [expr, value] = world.known(3);
            // With numbers for the names, parsing is plain arithmetic and simplifies nothing.
            const auto number = [&](std::string_view name) {
                return Expr::from(world.point[asSymbol(world.lookUp(name))]);
            };
            const std::string text = print(expr, world.names);
            RC_LOG() << text;
            RC_ASSERT(parseExpr(text, number).value_or(Expr()).constant().value_or(value + 1) == value);
        }));
    }

    void provesNothingFalseFromTrueAssumptions() {
        QVERIFY(rc::check([] {
            RandomWorld world;
            const Sample early = world.known(3);
            for (int i = 0; i < 3; ++i) {
                const Sample a = world.sample(2);
                const Sample b = world.sample(1);
                if (RandomWorld::pick(0, 2) == 0) assumeEqual(a.expr, b.expr + (a.value - b.value));
                if (a.value >= b.value) {
                    assumeAtLeast(a.expr, b.expr);
                } else {
                    assumeAtLeast(b.expr - 1, a.expr);
                }
            }
            const Sample late = world.known(2);
            for (const auto& [expr, value] : {early, late}) {
                RC_ASSERT(evaluate(simplified(expr), world.point).value_or(value + 1) == value);
                RC_ASSERT(rangeOf(expr).contains(value));
            }
            RC_ASSERT(!provablyAtLeast(early.expr, late.expr) || early.value >= late.value);
            RC_ASSERT(!provablyUnequal(early.expr, late.expr) || early.value != late.value);
        }));
    }
};

const bool kSymbolicTestAdded = addSuite<SymbolicTest>("symbolic");

} // namespace shapescope::test

#include "symbolic_test.moc"
