# Usage: cmake -DPROGRAM=FILE -DFOLDER=DIR -P WriteHelp.cmake
# Has the program write its man pages and its bash completion into FOLDER, which is laid out as share/ is.

function(write_output file)
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  execute_process(COMMAND ${PROGRAM} ${ARGN} OUTPUT_FILE ${file} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

cmake_path(GET PROGRAM FILENAME name)
write_output(${FOLDER}/bash-completion/completions/${name} --help=bash)
write_output(${FOLDER}/man/man1/${name}.1 --help=man)

# The page of a program with commands refers to theirs.
file(STRINGS ${FOLDER}/man/man1/${name}.1 references REGEX "^\\.BR ${name}\\\\-")
foreach(reference ${references})
  string(REGEX REPLACE ".*-([a-z]+) .*" "\\1" command "${reference}")
  write_output(${FOLDER}/man/man1/${name}-${command}.1 ${command} --help=man)
endforeach()
