#include "core/infer/constraint.h"

namespace shapescope {

bool Constraint::holdsFor(Int left, Int right) const {
    switch (kind) {
        case Kind::Equal:
            return left == right;
        case Kind::Unequal:
            return left != right;
        case Kind::AtLeast:
            return left >= right;
        case Kind::Divisible:
            return right == 0 ? left == 0 : left % right == 0;
        case Kind::Broadcast:
            return left == right || left == 1 || right == 1;
    }
    return true;
}

std::string_view kindName(Constraint::Kind kind) {
    static constexpr std::array<std::string_view, 5> kNames{"equal", "unequal", "at_least", "divisible", "broadcast"};
    return kNames.at(static_cast<std::size_t>(kind));
}

std::vector<ExprPiece> describePieces(const Constraint& constraint, const SymbolNames& names) {
    using Kind = Constraint::Kind;
    const bool turned =
        constraint.kind != Kind::Divisible && constraint.a.size.isConstant() && constraint.b.size.isSymbolic();
    const Expr left = (turned ? constraint.b : constraint.a).size;
    const Expr right = (turned ? constraint.a : constraint.b).size;
    std::vector<ExprPiece> pieces = printPieces(left, names);
    pieces.push_back({constraint.kind == Kind::Unequal     ? " ≠ "
                      : constraint.kind == Kind::Divisible ? " is a multiple of "
                      : constraint.kind == Kind::AtLeast   ? (turned ? " ≤ " : " ≥ ")
                                                           : " = "});
    for (ExprPiece& piece : printPieces(right, names)) pieces.push_back(std::move(piece));
    if (constraint.kind == Kind::Broadcast) pieces.push_back({right.isConstant() ? " or 1" : ", or one is 1"});
    return pieces;
}

std::string describe(const Constraint& constraint, const SymbolNames& names) {
    std::string text;
    for (const ExprPiece& piece : describePieces(constraint, names)) text += piece.text;
    return text;
}

} // namespace shapescope
