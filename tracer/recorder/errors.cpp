#include "tracer/recorder/errors.hpp"

#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>

#include "tracer/recorder/recorder.hpp"

namespace mpilab::tracer {
namespace {

using Failure = decltype(Header::failure);

int class_of(int code) {
  int error_class = 0;
  PMPI_Error_class(code, &error_class);
  return error_class;
}

std::string text_of(int code) {
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  PMPI_Error_string(code, text.data(), &length);
  return text.data();
}

/// MPICH gives a stack of lines, and the last has the cause, unless the text was cut short.
std::string cause_of(int code) {
  const std::string text = text_of(code);
  const std::size_t line = text.rfind('\n');
  const std::size_t colon = line == std::string::npos ? line : text.find(": ", line);
  return colon == std::string::npos ? "" : text.substr(colon + 2, 200);
}

/// The classes' numbers and texts differ between MPIs.
std::string_view name_of_class(int error_class) {
  constexpr auto names =
      std::to_array<std::pair<int, std::string_view>>({{MPI_ERR_BUFFER, "buffer"},
                                                       {MPI_ERR_COUNT, "count"},
                                                       {MPI_ERR_TYPE, "type"},
                                                       {MPI_ERR_TAG, "tag"},
                                                       {MPI_ERR_COMM, "comm"},
                                                       {MPI_ERR_RANK, "rank"},
                                                       {MPI_ERR_ROOT, "root"},
                                                       {MPI_ERR_OP, "op"},
                                                       {MPI_ERR_TRUNCATE, "truncate"},
                                                       {MPI_ERR_WIN, "win"},
                                                       {MPI_ERR_GROUP, "group"},
                                                       {MPI_ERR_REQUEST, "request"},
                                                       {MPI_ERR_ARG, "argument"},
                                                       {MPI_ERR_AMODE, "mode"},
                                                       {MPI_ERR_RMA_SYNC, "epoch"}});
  const auto* found = std::ranges::find(names, error_class, [](auto pair) { return pair.first; });
  return found == names.end() ? "other" : found->second;
}

void add_number(Failure& text, std::int64_t number) {
  std::array<char, 24> digits{};
  text.append({digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
}

void add_size(Failure& text, const Communicator* communicator, bool is_null) {
  if (communicator == nullptr) return text.append(is_null ? "NULL" : "unknown");
  add_number(text, std::ssize(communicator->peers));
}

void add_datatype(Failure& text, Word handle) {
  const Datatype* type = recorder()->datatypes.find(handle);
  if (type == nullptr) return text.append(handle == word(MPI_DATATYPE_NULL) ? "NULL" : "unknown");
  if (type->predefined && type->signature.size() == 1)
    return text.append(type->signature[0].type().name);
  text.append(type->committed ? "derived" : "uncommitted");
}

/// The letters are those of wrappers/generate.py.
void add_value(Failure& text, char letter, Word value) {
  Recorder& self = *recorder();
  const Window* window = letter == 'W' ? self.windows.find(value) : nullptr;
  switch (letter) {
    case 'n':
      return add_number(text, value);
    case 'p':
      return text.append(value == 0 ? "NULL" : value == word(MPI_IN_PLACE) ? "MPI_IN_PLACE" : "");
    case 'C':
      return add_size(text, self.find(Kind::communicator, value), value == word(MPI_COMM_NULL));
    case 'W':
      return add_size(text, window ? window->communicator : nullptr, value == word(MPI_WIN_NULL));
    case 'T':
      return add_datatype(text, value);
    case 'O':
      return text.append(value == word(MPI_OP_NULL) ? "NULL"
                                                    : operator_names.at(operator_number(value)));
    default:
      return text.append(letter == 'G' && value == word(MPI_GROUP_NULL) ? "NULL" : "");
  }
}

/// A call that was refused has sent nothing, and taken part in nothing.
void withdraw(Invocation& call, int error_class) {
  const bool took_part = error_class == MPI_ERR_TRUNCATE || error_class == MPI_ERR_IN_STATUS ||
                         error_class == MPI_ERR_OTHER || error_class == MPI_ERR_INTERN ||
                         call.function.name.starts_with("MPI_File_");
  call.failed = !took_part;
  if (took_part || !call.recorded) return;
  for (Record& record : recorder()->log.from(recorder()->first_record)) {
    record.set(flag::cancelled | flag::cancelling | flag::freed);
  }
}

void fail(int code) {
  Recorder& self = *recorder();
  if (self.asking) return;
  Header& header = self.log.header();
  const int error_class = class_of(code);
  if (self.current != nullptr && self.is_own_thread()) withdraw(*self.current, error_class);
  header.error.assign(text_of(error_class));
  header.failure.assign("class=" + std::string{name_of_class(error_class)} +
                        "\tsaid=" + cause_of(code) + '\t');
  note_arguments();
  header.pulse.marks |= mark::failed;
  static_cast<void>(std::fprintf(stderr, "Fatal MPI error: %s\n", text_of(code).c_str()));
  PMPI_Abort(MPI_COMM_WORLD, error_class);
  std::_Exit(error_class);
}

template <typename Handle>
// NOLINTNEXTLINE(cert-dcl50-cpp,readability-non-const-parameter): MPI sets the signature.
void on_fatal_error(Handle* /*handle*/, int* code, ...) {
  fail(*code);
}

MPI_Errhandler fatal_handler_for(Kind kind) {
  const std::size_t index = kind == Kind::communicator ? 0 : kind == Kind::window ? 1 : 2;
  MPI_Errhandler& handler = recorder()->fatal_handlers.at(index);
  if (word(handler) != 0) return handler;
  if (index == 0) PMPI_Comm_create_errhandler(on_fatal_error<MPI_Comm>, &handler);
  if (index == 1) PMPI_Win_create_errhandler(on_fatal_error<MPI_Win>, &handler);
  if (index == 2) PMPI_File_create_errhandler(on_fatal_error<MPI_File>, &handler);
  return handler;
}

}  // namespace

void catch_fatal_errors() {
  PMPI_Comm_set_errhandler(MPI_COMM_WORLD, fatal_handler_for(Kind::communicator));
  PMPI_Comm_set_errhandler(MPI_COMM_SELF, fatal_handler_for(Kind::communicator));
}

void catch_fatal_errors(MPI_Win window) {
  PMPI_Win_set_errhandler(window, fatal_handler_for(Kind::window));
}

void note_arguments() {
  const Invocation* call = recorder() != nullptr ? recorder()->current : nullptr;
  if (call == nullptr) return;
  Failure& text = recorder()->log.header().failure;
  call->each_argument([&](std::string_view parameter, Word value) {
    text.append(parameter);
    text.append("=");
    add_value(text, parameter.front(), value);
    text.append("\t");
  });
}

// A program deletes a file to be sure that there is none.
void note_returned_error(Invocation& call, int code) {
  const int error_class = class_of(code);
  withdraw(call, error_class);
  if (call.function.name != "MPI_File_delete") {
    call.note("error-returned", {{"class", name_of_class(error_class)},
                                 {"error", text_of(error_class)},
                                 {"said", cause_of(code)}});
  }
}

int handlers::set_handler(Invocation& call, Kind kind, MPI_Errhandler& handler) {
  if (recorder() != nullptr && call.site != 0 && handler == MPI_ERRORS_ARE_FATAL) {
    handler = fatal_handler_for(kind);
  }
  return call();
}

// The program may free what it gets. MPI counts the references to its own handler too, so that one
// is fetched from a communicator that is given it for the moment.
int handlers::get_handler(Invocation& call, MPI_Errhandler* handler) {
  const int result = call();
  if (result != MPI_SUCCESS || recorder() == nullptr || call.site == 0 ||
      !std::ranges::contains(recorder()->fatal_handlers, *handler)) {
    return result;
  }
  MPI_Errhandler before{};
  PMPI_Errhandler_free(handler);
  PMPI_Comm_get_errhandler(MPI_COMM_SELF, &before);
  PMPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
  PMPI_Comm_get_errhandler(MPI_COMM_SELF, handler);
  PMPI_Comm_set_errhandler(MPI_COMM_SELF, before);
  return PMPI_Errhandler_free(&before);
}

}  // namespace mpilab::tracer
