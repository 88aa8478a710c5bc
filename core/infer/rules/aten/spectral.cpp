#include "core/infer/rules/aten/common.h"
#include "core/infer/rules/aten/dialect.h"

namespace shapescope::aten {
namespace {

/// Which side of a Fourier transform is real, so that the other needs only half of its last axis.
enum class RealSide : std::uint8_t { Neither, Input, Output };

template <RealSide Real>
void fourier(Call& call) {
    const DType complex = asComplex(call.self().dtype);
    call.result().dtype = Real == RealSide::Output ? asReal(complex) : complex;
    Shape shape = call.shape(1);
    const Shape lengths = call.numbers("n|s|last_dim_size");
    std::vector<Int> named = call.integers(kDim);
    const Int count = call.name().ends_with('2')    ? 2
                      : !call.name().ends_with('n') ? 1
                                                    : std::ssize(lengths.empty() ? shape : lengths);
    for (Int i = named.empty() ? -count : 0; i < 0; ++i) named.push_back(i);
    const auto axes = shapes::axisIndices(named, shape.size());
    if (lengths.size() > axes.size() || axes.empty()) throw CannotRun{"it has more lengths than axes"};
    Dim& last = shape[axes.back()];
    if (Real == RealSide::Output) last = 2 * (last - 1);
    for (std::size_t i = 0; i < lengths.size(); ++i) {
        if (!lengths[i].is(-1)) shape[axes[axes.size() - lengths.size() + i]] = lengths[i];
    }
    if (Real == RealSide::Input && call.flag("onesided", true)) last = floorDiv(last, 2) + 1;
    call.give(std::move(shape));
}

void frequencies(Call& call) {
    call.result().dtype = dtypeArgument(call, DType::Float32);
    const Dim samples = call.number("n");
    call.give(Shape{call.name().ends_with("rfftfreq") ? floorDiv(samples, 2) + 1 : samples});
}

void shortTimeFourier(Call& call) {
    const Shape& shape = call.shape(1, 2);
    const auto isComplex = [&](std::string_view name) {
        return call.has(name) && infoOf(call.tensor(name).dtype).kind == DTypeClass::Complex;
    };
    const bool complexInput = isComplex("self|input") || isComplex("window");
    const Dim length = call.number("n_fft");
    // Python's function centres by default. ATen's first overload, which it calls after padding, has no such argument.
    const bool isPython = isFromPython(call);
    const Dim pad = call.flag("center", isPython) ? floorDiv(length, 2) : 0;
    const Dim frames = shapes::window(call.ledger(), shape.back(),
                                      {length, call.number("hop_length", floorDiv(length, 4)), 1, pad, pad});
    const Shape result = chain(part(shape, 0, shape.size() - 1),
                               {call.flag("onesided", !complexInput) ? floorDiv(length, 2) + 1 : length, frames});
    const bool asPairs = !call.flag("return_complex", complexInput);
    call.give(
        {asPairs ? asReal(call.self().dtype) : asComplex(call.self().dtype), asPairs ? chain(result, {2}) : result});
}

void inverseShortTimeFourier(Call& call) {
    const Shape& shape = call.shape(2, 3);
    const Dim length = call.number("n_fft");
    const Dim whole = call.number("hop_length", floorDiv(length, 4)) * (shape.back() - 1) + length;
    call.result().dtype = call.flag("return_complex") ? call.self().dtype : asReal(call.self().dtype);
    call.give(chain(part(shape, 0, shape.size() - 2),
                    {call.number("length", call.flag("center", true) ? whole - 2 * floorDiv(length, 2) : whole)}));
}

constexpr auto kSpectral = std::to_array<Operator>({
    {
        .name = "fft_fft fft_ifft",
        .inputs = "self n dim norm",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = fourier<RealSide::Neither>,
        .summary = "A Fourier transform along one axis.",
    },
    {
        .name = "fft_fft2 fft_ifft2 fft_fftn fft_ifftn",
        .inputs = "self s dim norm",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = fourier<RealSide::Neither>,
        .summary = "A Fourier transform along several axes.",
    },
    {
        .name = "fft_rfft fft_ihfft",
        .inputs = "self n dim norm",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = fourier<RealSide::Input>,
        .summary = "Half the spectrum of a real signal.",
    },
    {
        .name = "fft_rfft2 fft_rfftn",
        .inputs = "self s dim norm",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = fourier<RealSide::Input>,
        .summary = "Half the spectrum of a real signal, along several axes.",
    },
    {
        .name = "fft_irfft fft_hfft",
        .inputs = "self n dim norm",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = fourier<RealSide::Output>,
        .summary = "A real signal from half its spectrum.",
    },
    {
        .name = "fft_irfft2 fft_irfftn",
        .inputs = "self s dim norm",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = fourier<RealSide::Output>,
        .summary = "A real signal from half its spectrum, along several axes.",
    },
    {
        .name = "_fft_c2c",
        .inputs = "self dim normalization forward",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = fourier<RealSide::Neither>,
        .summary = "A Fourier transform of complex numbers.",
    },
    {
        .name = "_fft_r2c",
        .inputs = "self dim normalization onesided",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = fourier<RealSide::Input>,
        .summary = "The spectrum of a real signal.",
    },
    {
        .name = "_fft_c2r",
        .inputs = "self dim normalization last_dim_size",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = fourier<RealSide::Output>,
        .summary = "A real signal from half its spectrum.",
    },
    {
        .name = "fft_fftshift fft_ifftshift",
        .inputs = "self dim",
        .outputs = "out",
        .family = Layout,
        .rule = likeSelf,
        .summary = "Moves the zero frequency to the middle, or back.",
    },
    {
        .name = "fft_fftfreq fft_rfftfreq",
        .inputs = "n d",
        .outputs = "out:?",
        .family = Source,
        .rule = frequencies,
        .summary = "The frequencies of a spectrum's bins.",
    },
    {
        .name = "stft",
        .inputs = "self n_fft hop_length win_length window center:b pad_mode:s normalized onesided return_complex|self "
                  "n_fft hop_length win_length window normalized onesided return_complex align_to_window",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = shortTimeFourier,
        .summary = "The spectrum of each frame of a signal.",
    },
    {
        .name = "istft",
        .inputs = "self n_fft hop_length win_length window center normalized onesided length return_complex",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = inverseShortTimeFourier,
        .summary = "A signal from the spectra of its frames.",
    },
});

} // namespace

std::span<const Operator> spectralOperators() {
    return kSpectral;
}

} // namespace shapescope::aten
