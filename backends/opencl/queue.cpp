#include "queue.hpp"

#include <array>

#include <boost/compute/user_event.hpp>
#include <fmt/format.h>

#include "device/kernel_errors.hpp"
#include "device/launch_limits.hpp"

namespace ferry::opencl {
namespace {

class OpenclMarker final : public Marker {
 public:
  OpenclMarker(cl_event event, cl_context context) : event_(compute::event(event, false)), context_(context) {}

  void wait() const override {
    refuse_if_forked();
    check(clWaitForEvents(1, &event_.get()), "clWaitForEvents");
  }

  [[nodiscard]] bool reached() const override {
    auto const status = attempt("clGetEventInfo", [&] { return event_.status(); });
    if (status < 0) check(status, "a queued command");
    return status == CL_COMPLETE;
  }

  [[nodiscard]] Nanoseconds since(Marker const& earlier) const override {
    auto const start = in_context(earlier, context_).time();
    return Nanoseconds(static_cast<std::int64_t>(time() - start));
  }

  /// Throws UsageError for a marker from anywhere else.
  static OpenclMarker const& in_context(Marker const& marker, cl_context context) {
    auto const& own = as<OpenclMarker const>(marker);
    if (own.context_ != context) throw UsageError("the marker belongs to another OpenCL context");
    return own;
  }

  [[nodiscard]] cl_event const* event() const { return &event_.get(); }

 private:
  [[nodiscard]] cl_ulong time() const { return timestamp(event_.get(), CL_PROFILING_COMMAND_END); }

  Owned<compute::event> event_;
  cl_context context_;
};

using Triple = std::array<std::size_t, 3>;

Triple origin(View view, std::uint64_t pitch) { return {view.offset % pitch, view.offset / pitch, 0}; }

bool lacks_last_gap(View view, std::uint64_t rows, std::uint64_t pitch) {
  if (view.on_host()) return false;
  std::size_t size = 0;
  check(clGetMemObjectInfo(memory_of(view), CL_MEM_SIZE, sizeof size, &size, nullptr), "clGetMemObjectInfo");
  return (view.offset / pitch + rows) * pitch > size;
}

/// For one parameter of a kernel. A VIEW is two.
using Value = std::variant<cl_mem, cl_ulong, float, double>;

Value value_of(Argument const& argument) {
  if (auto const* texture = std::get_if<Texture const*>(&argument))
    return as<OpenclTexture const>(**texture).image.get();
  if (auto const* number = std::get_if<float>(&argument)) return *number;
  if (auto const* number = std::get_if<double>(&argument)) return *number;
  return std::get<std::uint64_t>(argument);
}

void set_arguments(OpenclKernel const& kernel, std::span<Value const> values, std::uint64_t shared_bytes) {
  // A kernel keeps the arguments of its last launch, so too few would go unnoticed.
  if (values.size() + (shared_bytes != 0 ? 1 : 0) != kernel.parameters) refuse_arguments(kernel.name);
  cl_uint index = 0;
  auto const set = [&](std::size_t size, void const* value) {
    auto const status = clSetKernelArg(kernel.handle, index++, size, value);
    if (status == CL_INVALID_ARG_SIZE) refuse_arguments(kernel.name);
    check(status, "clSetKernelArg");
  };
  for (auto const& value : values) {
    std::size_t const size = std::holds_alternative<float>(value) ? sizeof(float) : sizeof(cl_ulong);
    std::visit([&](auto const& each) { set(size, &each); }, value);
  }
  if (shared_bytes != 0) set(shared_bytes, nullptr);
}

}  // namespace

View OpenclQueue::within_allocation(View view) const {
  refuse_if_forked();
  cl_mem parent = nullptr;
  check(clGetMemObjectInfo(memory_of(view), CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, nullptr),
        "clGetMemObjectInfo");
  if (parent == nullptr) return view;

  std::size_t start = 0;
  check(clGetMemObjectInfo(memory_of(view), CL_MEM_OFFSET, sizeof start, &start, nullptr), "clGetMemObjectInfo");
  view.handle = parent;
  view.offset += start;
  return view;
}

bool OpenclQueue::kernels_may_copy(View source, View target) {
  refuse_if_forked();
  auto const has_flag = [](View view, cl_mem_flags flag) {
    if (view.on_host() || view.size == 0) return false;
    cl_mem_flags flags = 0;
    check(clGetMemObjectInfo(memory_of(view), CL_MEM_FLAGS, sizeof flags, &flags, nullptr), "clGetMemObjectInfo");
    return (flags & flag) != 0;
  };
  return !has_flag(source, CL_MEM_WRITE_ONLY) && !has_flag(target, CL_MEM_READ_ONLY);
}

void OpenclQueue::submit_copy(View source, View target) { enqueue_copy(source, target, event()); }

// On NVIDIA's, separate markers slow a run of copies by a tenth, and keep it from overlapping another queue's kernels.
std::unique_ptr<Marker> OpenclQueue::submit_marked_copy(View source, View target) {
  if (timer_ != nullptr) {
    submit_copy(source, target);
    return mark();
  }
  cl_event event = nullptr;
  enqueue_copy(source, target, &event);
  auto marker = std::make_unique<OpenclMarker>(event, context_);
  check(clFlush(handle()), "clFlush");
  return marker;
}

void OpenclQueue::enqueue_copy(View source, View target, cl_event* event) {
  auto const turn = take_turn();
  if (source.on_host()) {
    check(clEnqueueWriteBuffer(handle(), memory_of(target), CL_FALSE, target.offset, target.size, source.data(), 0,
                               nullptr, event),
          "clEnqueueWriteBuffer");
  } else if (target.on_host()) {
    check(clEnqueueReadBuffer(handle(), memory_of(source), CL_FALSE, source.offset, source.size, target.data(), 0,
                              nullptr, event),
          "clEnqueueReadBuffer");
  } else {
    check(clEnqueueCopyBuffer(handle(), memory_of(source), memory_of(target), source.offset, target.offset, source.size,
                              0, nullptr, event),
          "clEnqueueCopyBuffer");
  }
}

void OpenclQueue::submit_rect(View source, View target, Rect const& rect) {
  auto const turn = take_turn();
  if (device_->quirks().rects_need_whole_pitches &&
      (lacks_last_gap(source, rect.rows, rect.source_pitch) || lacks_last_gap(target, rect.rows, rect.target_pitch))) {
    auto others = rect;
    --others.rows;
    if (others.rows != 0) submit_rect(source, target, others);
    return submit_copy(source.slice(others.rows * rect.source_pitch, rect.row_bytes),
                       target.slice(others.rows * rect.target_pitch, rect.row_bytes));
  }
  Triple const region{rect.row_bytes, rect.rows, 1};
  Triple const zero{};
  auto const from = origin(source, rect.source_pitch);
  auto const to = origin(target, rect.target_pitch);
  if (source.on_host()) {
    check(clEnqueueWriteBufferRect(handle(), memory_of(target), CL_FALSE, to.data(), zero.data(), region.data(),
                                   rect.target_pitch, 0, rect.source_pitch, 0, source.data(), 0, nullptr, event()),
          "clEnqueueWriteBufferRect");
  } else if (target.on_host()) {
    check(clEnqueueReadBufferRect(handle(), memory_of(source), CL_FALSE, from.data(), zero.data(), region.data(),
                                  rect.source_pitch, 0, rect.target_pitch, 0, target.data(), 0, nullptr, event()),
          "clEnqueueReadBufferRect");
  } else if (source.handle == target.handle && rect.source_pitch != rect.target_pitch) {
    // OpenCL refuses two pitches in one buffer.
    for (std::uint64_t row = 0; row < rect.rows; ++row) {
      submit_copy(source.slice(row * rect.source_pitch, rect.row_bytes),
                  target.slice(row * rect.target_pitch, rect.row_bytes));
    }
  } else {
    check(clEnqueueCopyBufferRect(handle(), memory_of(source), memory_of(target), from.data(), to.data(), region.data(),
                                  rect.source_pitch, 0, rect.target_pitch, 0, 0, nullptr, event()),
          "clEnqueueCopyBufferRect");
  }
}

void OpenclQueue::submit_fill(View target, std::byte value) {
  auto const turn = take_turn();
  if (target.offset + target.size >= Quirks::fill_limit) {
    auto const& kernel = device_->kernel("fill_bytes");
    return launch(kernel, kernel.grid_for(threads_for(target.size / 16 + 1)),
                  {target, target.size, std::to_integer<std::uint64_t>(value)});
  }
  check(clEnqueueFillBuffer(handle(), memory_of(target), &value, 1, target.offset, target.size, 0, nullptr, event()),
        "clEnqueueFillBuffer");
}

void OpenclQueue::submit_launch(Kernel const& kernel, Grid const& grid, std::span<Argument const> arguments) {
  enqueue_kernel(kernel, grid, arguments, event());
}

void OpenclQueue::enqueue_kernel(Kernel const& kernel, Grid const& grid, std::span<Argument const> arguments,
                                 cl_event* event) {
  auto const turn = take_turn();
  auto const& own = as<OpenclKernel const>(kernel);
  if (own.context != context_) throw UsageError("the kernel belongs to another OpenCL context");
  if (grid.shared_bytes > own.most_shared_bytes) {
    throw Unsupported(fmt::format("{} bytes of local memory are above the limit of {}; use a smaller block",
                                  grid.shared_bytes, own.most_shared_bytes));
  }
  std::vector<View> lent;
  auto const take_back = [&] {
    for (auto const view : std::exchange(lent, {})) device_->host_buffers().take_back(handle(), view);
  };
  auto const memory = [&](View view) {
    if (!view.on_host()) return memory_of(view);
    device_->require(Feature::host_kernels);
    auto* const buffer = device_->host_buffers().lend(handle(), view);
    lent.push_back(view);
    return buffer;
  };

  try {
    std::vector<Value> values;
    for (auto const& argument : arguments) {
      if (auto const* view = std::get_if<View>(&argument)) {
        values.insert(values.end(), {memory(*view), view->offset});
      } else {
        values.push_back(value_of(argument));
      }
    }
    std::scoped_lock const lock(own.launching);
    set_arguments(own, values, grid.shared_bytes);
    std::size_t const threads = grid.groups * grid.block;
    check(clEnqueueNDRangeKernel(handle(), own.handle, 1, nullptr, &threads, &grid.block, 0, nullptr, event),
          "clEnqueueNDRangeKernel");
  } catch (Error const&) {
    take_back();
    throw;
  }
  take_back();
}

std::unique_ptr<Marker> OpenclQueue::mark() {
  cl_event event = nullptr;
  check(clEnqueueMarkerWithWaitList(handle(), 0, nullptr, &event), "clEnqueueMarkerWithWaitList");
  auto marker = std::make_unique<OpenclMarker>(event, context_);
  check(clFlush(handle()), "clFlush");
  return marker;
}

void OpenclQueue::wait(Marker const& marker) {
  auto const turn = take_turn();
  check(clEnqueueBarrierWithWaitList(handle(), 1, OpenclMarker::in_context(marker, context_).event(), nullptr),
        "clEnqueueBarrierWithWaitList");
}

void OpenclQueue::finish() {
  if (device_->quirks().blocking_ignores_flushed_work) mark()->wait();
  check(clFinish(handle()), "clFinish");
  if (*deferred_ != CL_SUCCESS) check(deferred_->exchange(CL_SUCCESS), "ending a mapping or a gate");
}

Scope OpenclQueue::finish_and_reserve() {
  refuse_if_forked();
  auto reservation = turns_->reserve([&] { finish(); });
  return handle_is_shared_ ? nullptr : reservation;
}

compute::command_queue& OpenclQueue::share_handle() {
  auto const turn = take_turn();
  handle_is_shared_ = true;
  return handle();
}

std::unique_ptr<CommandTimer> OpenclQueue::time_commands() {
  if (timer_ != nullptr) throw UsageError("the queue is being timed already");
  return std::make_unique<OpenclTimer>(*device_, *this);
}

Scope OpenclQueue::hold() {
  device_->require(Feature::gate);
  Owned<compute::event> const gate =
      attempt("clCreateUserEvent", [&] { return compute::user_event(device_->context()); });
  Scope opener(this, [gate, deferred = deferred_](void*) {
    if (started_in().forked()) return;
    if (auto const status = clSetUserEventStatus(gate.get(), CL_COMPLETE)) {
      *deferred = status;
      clSetUserEventStatus(gate.get(), CL_COMPLETE);  // while it is shut, `finish` can't return to report that
    }
  });
  auto const turn = take_turn();
  check(clEnqueueBarrierWithWaitList(handle(), 1, &gate.get(), nullptr), "clEnqueueBarrierWithWaitList");
  return opener;
}

Mapping OpenclQueue::map(View view, Access access) {
  if (view.on_host()) throw UsageError("only device memory can be mapped");
  check_view(view);
  if (view.size == 0) return {};
  auto const turn = take_turn();
  cl_int status = CL_SUCCESS;
  cl_map_flags const flags = access == Access::read ? CL_MAP_READ : CL_MAP_WRITE_INVALIDATE_REGION;
  auto* const bytes = static_cast<std::byte*>(clEnqueueMapBuffer(handle(), memory_of(view), CL_TRUE, flags, view.offset,
                                                                 view.size, 0, nullptr, nullptr, &status));
  check(status, "clEnqueueMapBuffer");
  if (device_->quirks().blocking_ignores_flushed_work) mark()->wait();
  return {{bytes, view.size}, Scope(bytes, [queue = queue_, view, turns = turns_, deferred = deferred_](void* mapped) {
            if (started_in().forked()) return;
            Turns::Submission const unmapping(*turns);
            if (auto const error = clEnqueueUnmapMemObject(queue, memory_of(view), mapped, 0, nullptr, nullptr)) {
              *deferred = error;
            }
          })};
}

}  // namespace ferry::opencl
