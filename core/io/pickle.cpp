#include "core/io/pickle.h"

#include <QtEndian>
#include <charconv>
#include <unordered_map>

#include "core/base/text.h"
#include "core/io/bytes.h"

namespace shapescope {
namespace {

/// The opcodes of the binary protocols, 2 to 5, and those in text that Python 2 mixes in.
enum class Opcode : std::uint8_t {
    // clang-format off
    Mark = '(', Stop = '.', Pop = '0', PopMark = '1', Dup = '2', Int32 = 'J', UInt8 = 'K', UInt16 = 'M', None = 'N',
    Persistent = 'Q', Reduce = 'R', String32 = 'T', String8 = 'U', Unicode32 = 'X', Append = 'a', Build = 'b',
    Global = 'c', EmptyDict = '}', Appends = 'e', Get8 = 'h', Get32 = 'j', EmptyList = ']', Put8 = 'q', Put32 = 'r',
    SetItem = 's', Tuple = 't', EmptyTuple = ')', SetItems = 'u', Float = 'G', Bytes32 = 'B', Bytes8 = 'C',
    TextInt = 'I', TextLong = 'L', TextFloat = 'F',
    Protocol = 0x80, NewObject, Tuple1 = 0x85, Tuple2, Tuple3, True, False, Long8, Long32, Unicode8, Unicode64, Bytes64,
    EmptySet, AddItems, FrozenSet, NewObjectWithKeywords, StackGlobal, Memoize, Frame, ByteArray64,
    // clang-format on
};

class PickleMachine {
public:
    PickleMachine(std::string_view bytes, std::deque<Pickled>& records)
        : bytes_(bytes, "the pickle"), records_(records) {}

    const Pickled* run() {
        for (Opcode opcode{}; (opcode = static_cast<Opcode>(bytes_.read<std::uint8_t>())) != Opcode::Stop;) {
            if (!pushesPlainValue(opcode) && !editsStack(opcode)) build(opcode);
        }
        return pop();
    }

    std::size_t position() const { return bytes_.position(); }

private:
    using Kind = Pickled::Kind;
    using Items = std::vector<const Pickled*>;

    [[noreturn]] void fail(std::string_view cause) const {
        throw Error(fmt::format("the pickle is damaged at byte {}: {}", position() - 1, cause));
    }

    void push(Pickled record) {
        // A record takes a hundred times the one byte that can make it, and a zip shrinks such bytes to nothing.
        constexpr std::size_t kFreeRecords = 1'400'000;
        constexpr std::size_t kBytesPerRecord = 8;
        if (records_.size() == Pickle::kMaxRecords) throw Error("the pickle has more than 8 million objects");
        if (records_.size() > kFreeRecords + position() / kBytesPerRecord)
            throw Error("the pickle has more than 1.4 million objects, with next to nothing in them");
        stack_.push_back(&records_.emplace_back(std::move(record)));
    }

    Pickled* top() const {
        if (stack_.empty()) fail("an instruction has nothing to work on");
        return stack_.back();
    }

    Pickled* pop() {
        Pickled* record = top();
        stack_.pop_back();
        return record;
    }

    Items popLast(std::size_t count) {
        if (count > stack_.size()) fail("an instruction has too little to work on");
        Items items(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
        stack_.resize(stack_.size() - count);
        return items;
    }

    Items popToMark() {
        if (marks_.empty()) fail("a list ends that never began");
        const std::size_t mark = marks_.back();
        marks_.pop_back();
        return popLast(stack_.size() - mark);
    }

    template <typename Length>
    void pushText(Kind kind) {
        constexpr std::size_t kMostCopiedBytes = 4096;
        const std::string_view text = bytes_.take(bytes_.read<Length>());
        const bool isCopied = kind == Kind::Text || text.size() <= kMostCopiedBytes;
        push({
            .kind = kind,
            .text = std::string(isCopied ? text : ""),
            .offset = static_cast<Int>(position() - text.size()),
            .length = std::ssize(text),
        });
    }

    void pushTextInteger() {
        std::string digits = line();
        if (digits == "00" || digits == "01") return push({Kind::Bool, digits == "01" ? 1 : 0});
        if (digits.ends_with('L')) digits.pop_back();
        const MaybeInt number = parseInt(digits);
        if (!number) return push({.kind = Kind::Bytes, .text = std::move(digits)});
        push({Kind::Integer, std::max(*number, -kMaxInt)});
    }

    void pushTextReal() {
        const std::string digits = line();
        double number = 0;
        if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc())
            fail("a number is malformed");
        push({Kind::Real, 0, number});
    }

    /// One that does not fit 64 bits is kept as its bytes.
    void pushLong(std::string_view digits) {
        if (digits.size() > sizeof(Int)) return push({.kind = Kind::Bytes, .text = std::string(digits)});
        Int number = !digits.empty() && static_cast<signed char>(digits.back()) < 0 ? -1 : 0;
        std::memcpy(&number, digits.data(), digits.size());
        push({Kind::Integer, std::max(number, -kMaxInt)});
    }

    std::string line() {
        const std::string_view text = bytes_.take(bytes_.rest().find('\n'));
        bytes_.take(1);
        return std::string(text);
    }

    double bigEndianReal() { return std::bit_cast<double>(qFromBigEndian(bytes_.read<quint64>())); }

    bool pushesPlainValue(Opcode opcode) {
        // clang-format off
        switch (opcode) {
            case Opcode::None: push({}); break;
            case Opcode::True: case Opcode::False: push({Kind::Bool, opcode == Opcode::True ? 1 : 0}); break;
            case Opcode::UInt8: push({Kind::Integer, bytes_.read<std::uint8_t>()}); break;
            case Opcode::UInt16: push({Kind::Integer, bytes_.read<std::uint16_t>()}); break;
            case Opcode::Int32: push({Kind::Integer, bytes_.read<std::int32_t>()}); break;
            case Opcode::Long8: pushLong(bytes_.take(bytes_.read<std::uint8_t>())); break;
            case Opcode::Long32: pushLong(bytes_.take(bytes_.read<std::uint32_t>())); break;
            case Opcode::Float: push({Kind::Real, 0, bigEndianReal()}); break;
            case Opcode::TextInt: case Opcode::TextLong: pushTextInteger(); break;
            case Opcode::TextFloat: pushTextReal(); break;
            case Opcode::String8: case Opcode::Unicode8: pushText<std::uint8_t>(Kind::Text); break;
            case Opcode::String32: case Opcode::Unicode32: pushText<std::uint32_t>(Kind::Text); break;
            case Opcode::Unicode64: pushText<std::uint64_t>(Kind::Text); break;
            case Opcode::Bytes8: pushText<std::uint8_t>(Kind::Bytes); break;
            case Opcode::Bytes32: pushText<std::uint32_t>(Kind::Bytes); break;
            case Opcode::Bytes64: case Opcode::ByteArray64: pushText<std::uint64_t>(Kind::Bytes); break;
            case Opcode::EmptyTuple: push({Kind::Tuple}); break;
            case Opcode::EmptyList: case Opcode::EmptySet: push({Kind::List}); break;
            case Opcode::EmptyDict: push({Kind::Dict}); break;
            default: return false;
        }
        // clang-format on
        return true;
    }

    void recall(std::size_t key) {
        const auto found = memo_.find(key);
        if (found == memo_.end()) fail("it refers to an object that it has not made");
        stack_.push_back(found->second);
    }

    bool editsStack(Opcode opcode) {
        // clang-format off
        switch (opcode) {
            case Opcode::Protocol: bytes_.take(1); break;
            case Opcode::Frame: bytes_.take(sizeof(std::uint64_t)); break;
            case Opcode::Mark: marks_.push_back(stack_.size()); break;
            case Opcode::Pop: pop(); break;
            case Opcode::PopMark: popToMark(); break;
            case Opcode::Dup: stack_.push_back(top()); break;
            case Opcode::Put8: memo_[bytes_.read<std::uint8_t>()] = top(); break;
            case Opcode::Put32: memo_[bytes_.read<std::uint32_t>()] = top(); break;
            case Opcode::Memoize: memo_.insert_or_assign(memo_.size(), top()); break;
            case Opcode::Get8: recall(bytes_.read<std::uint8_t>()); break;
            case Opcode::Get32: recall(bytes_.read<std::uint32_t>()); break;
            default: return false;
        }
        // clang-format on
        if (stack_.size() + marks_.size() + memo_.size() > 2 * Pickle::kMaxRecords) fail("its stack is too deep");
        return true;
    }

    void append(const Items& items) { top()->items.insert(top()->items.end(), items.begin(), items.end()); }

    void setEntries(const Items& items) {
        for (std::size_t i = 0; i + 1 < items.size(); i += 2) top()->entries.emplace_back(items[i], items[i + 1]);
    }

    void pushCall(const Items& parts) {
        // Each call copies these, and a pickle can use the same ones for any number of calls.
        constexpr std::size_t kLongestName = 1000;
        constexpr std::size_t kMostArguments = 64;
        Pickled call{.kind = Kind::Call, .text = parts[0]->text.substr(0, kLongestName)};
        for (const Pickled* argument : parts[1]->items | std::views::take(kMostArguments))
            call.items.push_back(argument);
        push(std::move(call));
    }

    void build(Opcode opcode) {
        switch (opcode) {
            case Opcode::Tuple:
            case Opcode::FrozenSet:
                return push({.kind = Kind::Tuple, .items = popToMark()});
            case Opcode::Tuple1:
            case Opcode::Tuple2:
            case Opcode::Tuple3:
                return push({.kind = Kind::Tuple,
                             .items = popLast(static_cast<std::size_t>(opcode) -
                                              static_cast<std::size_t>(Opcode::Tuple1) + 1)});
            case Opcode::Append:
                return append(popLast(1));
            case Opcode::Appends:
            case Opcode::AddItems:
                return append(popToMark());
            case Opcode::SetItem:
                return setEntries(popLast(2));
            case Opcode::SetItems:
                return setEntries(popToMark());
            case Opcode::Global: {
                const std::string module = line();
                return push({.kind = Kind::Global, .text = module + "." + line()});
            }
            case Opcode::StackGlobal: {
                const Items parts = popLast(2);
                return push({.kind = Kind::Global,
                             .text = shortened(parts[0]->text, 500) + "." + shortened(parts[1]->text, 500)});
            }
            case Opcode::Reduce:
            case Opcode::NewObject:
                return pushCall(popLast(2));
            case Opcode::NewObjectWithKeywords:
                return pushCall(popLast(3));
            case Opcode::Build: {
                const Pickled* state = pop();
                top()->state = state;
                return;
            }
            case Opcode::Persistent:
                return push({.kind = Kind::Persistent, .items = popLast(1)});
            default:
                fail(fmt::format("0x{:02x} is not an instruction of protocols 2 to 5", static_cast<int>(opcode)));
        }
    }

    ByteReader bytes_;
    std::deque<Pickled>& records_;
    std::vector<Pickled*> stack_;
    std::vector<std::size_t> marks_;
    std::unordered_map<std::size_t, Pickled*> memo_;
};

} // namespace

const Pickled& Pickled::item(std::size_t index) const {
    static const Pickled kNone;
    return index < items.size() ? *items[index] : kNone;
}

const Pickled* Pickled::entry(std::string_view key) const {
    for (const auto& [name, value] : entries) {
        if (name->kind == Kind::Text && name->text == key) return value;
    }
    return nullptr;
}

Pickle::Pickle(std::string_view bytes) {
    PickleMachine machine(bytes, records_);
    root_ = machine.run();
    length_ = machine.position();
}

} // namespace shapescope
