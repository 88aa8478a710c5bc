#include <QByteArray>

#include "core/infer/rules/ncnn/common.h"

namespace shapescope::ncnn {
namespace {

class ExpressionReader {
public:
    ExpressionReader(Call& call, std::string_view text) : call_(call), rest_(text) {}

    Contents list(int depth) {
        constexpr int kDeepest = 32;
        if (depth > kDeepest) throw Undetermined{"its expression is nested too deep"};
        Contents items{term(depth)};
        while (accept(',')) items.push_back(term(depth));
        return items;
    }

private:
    bool accept(char mark) {
        const bool isThere = rest_.starts_with(mark);
        if (isThere) rest_.remove_prefix(1);
        return isThere;
    }

    Element term(int depth) {
        const std::string_view word = rest_.substr(0, rest_.find_first_of("(),"));
        rest_.remove_prefix(word.size());
        if (!accept('(')) return leaf(word);
        const Contents operands = list(depth + 1);
        if (!accept(')')) throw Undetermined{"its expression cannot be read"};
        return applied(word, operands);
    }

    Element leaf(std::string_view word) {
        if (const MaybeInt whole = parseInt(word)) return {*whole};
        if (word.size() == 2 && parseInt(word.substr(0, 1)))
            return {sizeCalled(blobOf(call_, static_cast<std::size_t>(word[0] - '0')), word[1])};
        bool isNumber = false;
        const double real = QByteArray(word.data(), std::ssize(word)).toDouble(&isNumber);
        return isNumber ? elements::real(real, DType::Float32) : Element();
    }

    static bool isWhole(const Element& each) { return !each.real && each.denominator == 1; }
    static Element asFloat(const Element& each) {
        return isWhole(each) ? elements::cast(each, DType::Int64, DType::Float32) : each;
    }

    static Element applied(std::string_view name, const Contents& operands) {
        using elements::Binary;
        using elements::Unary;
        static const std::map<std::string_view, Binary> kBinary{{"+", Binary::Add},      {"-", Binary::Subtract},
                                                                {"*", Binary::Multiply}, {"/", Binary::Divide},
                                                                {"max", Binary::Max},    {"min", Binary::Min}};
        static const std::map<std::string_view, Unary> kUnary{
            {"neg", Unary::Negate}, {"abs", Unary::Absolute}, {"floor", Unary::Floor}, {"ceil", Unary::Ceil}};
        const Element& a = operands.front();
        const Element& b = operands.back();
        const bool areWhole = isWhole(a) && isWhole(b);
        if (name == "trunc") return {elements::toInteger(a)};
        if (kUnary.contains(name)) return elements::apply(kUnary.at(name), a, areWhole ? DType::Int64 : DType::Float32);
        if (name == "//" && areWhole) return elements::apply(Binary::Divide, a, b, DType::Int64);
        if (!kBinary.contains(name) || operands.size() != 2) return {};
        if (areWhole && name != "/") return elements::apply(kBinary.at(name), a, b, DType::Int64);
        return elements::apply(kBinary.at(name), asFloat(a), asFloat(b), DType::Float32);
    }

    Call& call_;
    std::string_view rest_;
};

} // namespace

std::string_view lettersOf(std::size_t rank) {
    return rank == 4 ? "cdhw" : std::string_view("chw").substr(3 - std::min<std::size_t>(rank, 3));
}

Dim sizeCalled(const Shape& blob, char letter) {
    const std::size_t axis = lettersOf(blob.size()).find(letter);
    return axis == std::string_view::npos ? 1 : blob[axis];
}

Shape evaluated(Call& call, std::string_view setting) {
    if (call.argument(setting).kind != Argument::Kind::Text) return call.numbers(setting);
    Shape numbers;
    for (const Element& each : ExpressionReader(call, call.argument(setting).text).list(0))
        numbers.push_back(elements::toInteger(each));
    return numbers;
}

} // namespace shapescope::ncnn
