// Takes slangc's arguments, and writes the code to stdout.
// Slang's makers publish its compiler on PyPI only as a library, without slangc or headers.
#include <stdio.h>

void *spCreateSession(const char *unused);
void *spCreateCompileRequest(void *session);
int spProcessCommandLineArguments(void *request, char **arguments, int count);
int spCompile(void *request);
const char *spGetDiagnosticOutput(void *request);
const void *spGetCompileRequestCode(void *request, size_t *bytes);

int main(int count, char **arguments) {
    void *request = spCreateCompileRequest(spCreateSession(NULL));
    const int failed = spProcessCommandLineArguments(request, arguments + 1, count - 1) < 0 || spCompile(request) < 0;
    fputs(spGetDiagnosticOutput(request), stderr);
    if (failed) return 1;
    size_t bytes = 0;
    const void *code = spGetCompileRequestCode(request, &bytes);
    return bytes == 0 || fwrite(code, 1, bytes, stdout) != bytes;
}
