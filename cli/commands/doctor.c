/* weaver doctor. */
#include "cli/command.h"
#include "cli/terminal.h"
#include "driver/weaver.h"

static void print_checks(struct buffer *output, const json_t *report)
{
    const json_t *check;
    FOR_JSON(check, json_object_get(report, "checks")) {
        const char *via = report_text(check, "via"), *remedy = report_text(check, "remedy");
        buffer_format(output, "%-21s%-12s%s%s%s\n", report_text(check, "name"),
                      report_text(check, "status"), via, via[0] ? ": " : "",
                      report_text(check, "detail"));
        if (remedy[0]) {
            BUFFER_ADD(output, "  ", remedy, "\n");
        }
    }
}

static bool has_failed_check(const json_t *report)
{
    return json_is_false(json_object_get(report, "succeeded"));
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Check sign-in, Fabric and the engines, and say how to fix them",
    .arguments = "",
    .options = "workspace environment semantic-model:probe",
    .example = "weaver doctor --workspace Sales",
    .runs_actions = true,
    .run = weaver_doctor,
    .print = print_checks,
    .has_findings = has_failed_check,
};
