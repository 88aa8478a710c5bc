#include "core/weights/health.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/model/block_types.h"
#include "core/model/decode.h"
#include "core/weights/element_reader.h"

// Nearly all weights are ordinary, so each run of elements first gets a quick look, in a loop that compilers turn into
// vector instructions: the largest magnitude, and the sum of squares. Only a run in which those show something odd is
// then gone through element by element.

namespace shapescope {
namespace {

constexpr double kFloat16Overflow = 65520; // the least that rounds to infinity
constexpr std::size_t kLanes = 16;

struct QuickLook {
    double largest = 0;
    double squares = 0; ///< not finite if some element is not, or is huge
};

/// The bits of a magnitude are in the order of the magnitudes, with infinity and NaN last.
template <typename Bits, typename Widen>
QuickLook quickLookAt(std::string_view bytes, DType dtype, Widen widen) {
    std::array<Bits, kLanes> largest{};
    std::array<float, kLanes> squares{};
    const auto addRow = [&](const char* start) {
        for (std::size_t lane = 0; lane < kLanes; ++lane) {
            Bits bits = 0;
            std::memcpy(&bits, start + lane * sizeof(Bits), sizeof(Bits));
            bits &= std::numeric_limits<Bits>::max();
            largest[lane] = std::max(largest[lane], bits);
            const float magnitude = widen(static_cast<std::uint32_t>(bits));
            squares[lane] += magnitude * magnitude;
        }
    };
    std::array<char, kLanes * sizeof(Bits)> tail{};
    for (; bytes.size() >= tail.size(); bytes.remove_prefix(tail.size())) addRow(bytes.data());
    if (bytes.copy(tail.data(), tail.size()) > 0) addRow(tail.data());
    QuickLook look{decodeFloat(dtype, static_cast<std::uint64_t>(std::ranges::max(largest))).value_or(0)};
    for (const float part : squares) look.squares += part;
    return look;
}

QuickLook quickLookAt(std::string_view bytes, DType dtype) {
    const auto asFloat = [](std::uint32_t bits) { return std::bit_cast<float>(bits); };
    if (dtype == DType::Float32) return quickLookAt<std::int32_t>(bytes, dtype, asFloat);
    if (dtype == DType::BFloat16)
        return quickLookAt<std::int16_t>(bytes, dtype, [&](std::uint32_t bits) { return asFloat(bits << 16U); });
    // Shifted into place, a half differs from its float only by the exponent's bias.
    return quickLookAt<std::int16_t>(bytes, dtype, [&](std::uint32_t bits) { return asFloat(bits << 13U) * 0x1p112F; });
}

/// Whole channels of one tensor.
struct HealthPiece {
    ValueId value;
    Int first = 0;
    Int count = 0;
    Int channelLength = 0;
    TensorHealth found = {};
};

class HealthScanner {
public:
    HealthScanner(const TensorPtr& tensor, HealthPiece& piece) : reader_(tensor), piece_(piece), found_(piece.found) {}

    void scan(const Progress& progress) {
        constexpr Int kRun = Int{1} << 16;
        const Int end = piece_.first + piece_.count;
        for (Int start = piece_.first; start < end; start += kRun) {
            progress.throwIfCancelled();
            scanRun(start, std::min(kRun, end - start));
        }
        if (unplacedCount_ == 0) return;
        const std::vector<double> numbers = reader_.numbers(found_.largestAt, unplacedCount_);
        found_.largestAt +=
            std::ranges::max_element(numbers, {}, [](double number) { return std::abs(number); }) - numbers.begin();
    }

private:
    void scanRun(Int start, Int count) {
        const DType dtype = reader_.tensor().dtype;
        const bool isPlain = dtype == DType::Float32 || dtype == DType::Float16 || dtype == DType::BFloat16;
        const std::string bytes = isPlain ? reader_.stored(start, count) : "";
        const auto width = static_cast<std::size_t>(infoOf(dtype).bits / 8);
        std::vector<double> numbers;
        for (Int at = 0; at < count;) {
            const Int length = std::min(count - at, piece_.channelLength - (start + at) % piece_.channelLength);
            const auto offset = static_cast<std::size_t>(at);
            const auto size = static_cast<std::size_t>(length);
            if (!isPlain ||
                !addQuickly(quickLookAt(std::string_view(bytes).substr(offset * width, size * width), dtype),
                            start + at, length)) {
                if (numbers.empty()) numbers = reader_.numbers(start, count);
                addEach(std::span(numbers).subspan(offset, size), start + at);
            }
            at += length;
            if ((start + at) % piece_.channelLength == 0) endChannel(start + at);
        }
    }

    /// Returns false if the elements need a closer look.
    bool addQuickly(QuickLook look, Int start, Int count) {
        if (!(look.largest < kFloat16Overflow) || !std::isfinite(look.squares)) return false;
        isChannelZero_ = isChannelZero_ && look.largest == 0;
        found_.squares += look.squares;
        if (look.largest <= found_.largest) return true;
        found_.largest = look.largest;
        found_.largestAt = start;
        unplacedCount_ = count;
        return true;
    }

    void addEach(std::span<const double> numbers, Int position) {
        for (const double number : numbers) {
            const double magnitude = std::abs(number);
            isChannelZero_ = isChannelZero_ && number == 0;
            if (!std::isfinite(number)) {
                (std::isnan(number) ? found_.nans : found_.infinities) += 1;
                found_.negativeInfinities += number < 0 ? 1 : 0;
                found_.firstNotFinite = std::min(found_.firstNotFinite, position++);
                continue;
            }
            found_.overflows += magnitude >= kFloat16Overflow ? 1 : 0;
            found_.squares += magnitude * magnitude;
            if (magnitude > found_.largest) {
                found_.largest = magnitude;
                found_.largestAt = position;
                unplacedCount_ = 0;
            }
            ++position;
        }
    }

    void endChannel(Int end) {
        if (!std::exchange(isChannelZero_, true) || piece_.channelLength == reader_.count()) return;
        found_.zeroChannels += 1;
        found_.firstZeroChannel = std::min(found_.firstZeroChannel, end - piece_.channelLength);
    }

    ElementReader reader_;
    const HealthPiece& piece_;
    TensorHealth& found_;
    bool isChannelZero_ = true;
    Int unplacedCount_ = 0; ///< the largest is one of this many from `largestAt` on
};

bool isWorthReading(const Value& value) {
    if (!value.constant || !value.tiedTo().empty() || value.isState() || !(value.constant->elementCount() > 0))
        return false;
    const DType dtype = value.constant->dtype;
    const DTypeInfo& info = infoOf(dtype);
    const bool isQuantised = info.bits <= 8 && info.kind != DTypeClass::Bool && value.constant->dims.size() >= 2;
    return isFloat(dtype) || info.kind == DTypeClass::Complex || blockTypeOf(dtype) ||
           (isQuantised && dtype != DType::String);
}

void addPieces(std::vector<HealthPiece>& pieces, ValueId id, const StoredTensor& tensor) {
    constexpr Int kPieceElements = Int{1} << 23;
    constexpr Int kMostPieces = 1024;
    const Int count = tensor.elementCount().value_or(0);
    const bool hasChannels = tensor.dims.size() >= 2 && tensor.dims[0] < count;
    const Int channel = hasChannels ? count / tensor.dims[0] : count;
    // Whatever is compressed or in another order is read from its start by each reader.
    const DataPlace* place = tensor.place.get();
    const bool splits =
        place && place->strides.empty() && place->encoding == DataPlace::Encoding::Raw && place->entries.empty();
    const Int step =
        splits ? std::max<Int>(std::max(kPieceElements, count / kMostPieces) / channel, 1) * channel : count;
    for (Int first = 0; first < count; first += std::min(step, count - first))
        pieces.push_back({id, first, std::min(step, count - first), channel});
}

} // namespace

double TensorHealth::peakRatio() const {
    return squares > 0 ? largest / std::sqrt(squares / static_cast<double>(count - nans - infinities)) : 0;
}

Int TensorHealth::worstAt() const {
    if (firstNotFinite != kMaxInt) return firstNotFinite;
    return overflows == 0 && zeroChannels > 0 ? firstZeroChannel : largestAt;
}

void TensorHealth::add(const TensorHealth& part) {
    nans += part.nans;
    infinities += part.infinities;
    negativeInfinities += part.negativeInfinities;
    overflows += part.overflows;
    squares += part.squares;
    zeroChannels += part.zeroChannels;
    firstNotFinite = std::min(firstNotFinite, part.firstNotFinite);
    firstZeroChannel = std::min(firstZeroChannel, part.firstZeroChannel);
    if (part.largest > largest) largestAt = part.largestAt;
    largest = std::max(largest, part.largest);
    if (problem.empty()) problem = part.problem;
}

WeightHealth checkWeights(const Model& model, const Progress& progress) {
    std::vector<HealthPiece> pieces;
    for (const ValueId id : model.values.ids()) {
        if (isWorthReading(model.values[id])) addPieces(pieces, id, *model.values[id].constant);
    }
    forEachInParallel(pieces.size(), "Reading weights", progress, [&](std::size_t index) {
        HealthPiece& piece = pieces[index];
        try {
            HealthScanner(model.values[piece.value].constant, piece).scan(progress);
        } catch (const Error& error) {
            piece.found.problem = error.what();
        }
    });
    WeightHealth all;
    for (const HealthPiece& piece : pieces) {
        TensorHealth& whole = all[piece.value];
        whole.add(piece.found);
        whole.count += piece.count;
        whole.channels = whole.count > piece.channelLength ? whole.count / piece.channelLength : 0;
    }
    return all;
}

} // namespace shapescope
