#define CATCH_CONFIG_RUNNER
#include "tests/catch.hpp"

#if MPILAB_CATCH_MAJOR >= 3
#include <catch2/catch_session.hpp>
#endif

int run_catch(int argc, char** argv) {
  Catch::Session session;
  // All ranks must take the tests in one order, and newer versions shuffle them.
#if MPILAB_CATCH_MAJOR >= 3
  session.configData().runOrder = Catch::TestRunOrder::Declared;
#endif
  return session.run(argc, argv);
}
