set(mpilab_package_table "${PROJECT_SOURCE_DIR}/setup/packages.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${mpilab_package_table}")

# mpilab_packages(VARIABLE debian|conda|module ROWS) sets VARIABLE to one column of that table.
# ROWS is a regular expression that their start matches.
function(mpilab_packages variable column rows)
  set(columns use debian conda module)
  list(FIND columns ${column} index)
  file(STRINGS "${mpilab_package_table}" lines REGEX "^(${rows})")
  set(names "")
  foreach(line IN LISTS lines)
    separate_arguments(line UNIX_COMMAND "${line}")
    list(GET line ${index} name)
    list(APPEND names ${name})
  endforeach()
  list(REMOVE_ITEM names -)
  set(${variable} "${names}" PARENT_SCOPE)
endfunction()
