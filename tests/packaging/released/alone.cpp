// The names that came with each released header, be they its own or those of a header that it included.

#include HEADER

using namespace ferry;

/// These don't compile with an incomplete type, or with a function that lacks the signature.
template <typename... Types>
constexpr bool defined = (std::is_destructible_v<Types> && ...);
template <typename Signature>
constexpr bool declared(Signature* /*function*/) {
  return true;
}

#ifdef GIVES_ERROR
static_assert(defined<Error, UsageError, NoDevice, Unsupported, OutOfMemory, WrongData, DriverError>);
#endif
#ifdef GIVES_BUFFER
static_assert(defined<MemoryKind, Direction, View, Buffer, Rect, Piece>);
static_assert(declared<std::string_view(MemoryKind)>(to_string));
static_assert(declared<View(void const*, std::uint64_t, MemoryKind)>(host_view));
#endif
#ifdef GIVES_QUEUE
static_assert(defined<Nanoseconds, Seconds, Scope, Marker, Kernel, Texture, Grid, Argument, Access, Mapping, Queue>);
#endif
#ifdef GIVES_DEVICE
static_assert(defined<DeviceKind, LinkSpeed, Hop, Link, DeviceInfo, Feature, Timing, Peers, Device>);
static_assert(declared<std::string_view(DeviceKind)>(to_string));
#endif
#ifdef GIVES_BACKENDS
static_assert(defined<Discovery, Backend, decltype(backends()), decltype(open_device())>);
#endif
#ifdef GIVES_TRANSFER
static_assert(defined<Route, TransferOptions, Transfer>);
static_assert(declared<std::string_view(Route)>(to_string));
#endif
#ifdef GIVES_RESULTS
static_assert(defined<Clock, Status, AxisValue, Axes, Interval<int>, Times, Part, Result, BusGpu, Trouble, Context>);
static_assert(defined<Report, decltype(read_report("")), decltype(find_axis({}, ""))>);
static_assert(declared<std::string_view(Clock)>(to_string) && declared<std::string_view(Status)>(to_string));
#endif
#ifdef GIVES_TRIAL
static_assert(defined<Work, Operation, Lane, Trial, Trial::Lifetime, Trial::Role, decltype(poison)>);
#endif
#ifdef GIVES_ARRAY
static_assert(defined<Tolerance, Array<float>>);
#endif
#ifdef GIVES_COST
static_assert(defined<CopyTime, CopyTimes, CostModel, decltype(measure_copy({}, 1))>);
#endif
#ifdef GIVES_CASE
static_assert(defined<Axis, Axis::Kind, Reach, Case, Selection, Group>);
#endif
#ifdef GIVES_MAIN
static_assert(declared<int(int, char const* const*, Group const&)>(run_main));
#endif
#ifdef GIVES_RUN
static_assert(defined<Check, Sampling, decltype(run(Group{}, std::shared_ptr<Device>()))>);
#endif
#ifdef GIVES_CUDA
static_assert(declared<cudaStream_t(Queue const&)>(cuda::stream));
#endif
#ifdef GIVES_OPENCL
static_assert(defined<boost::compute::buffer, boost::compute::command_queue, boost::compute::program>);
static_assert(declared<boost::compute::command_queue&(Queue&)>(opencl::command_queue));
#endif
