/* weaver fabric environment publish. */
#include "cli/command.h"
#include "cli/reports.h"
#include "driver/weaver.h"

static void print_publication(struct buffer *output, const json_t *report)
{
    buffer_format(output, "Environment %s/%s: %s (%s), with %s\n",
                  report_text(report, "workspace_name"), report_text(report, "environment_name"),
                  report_text(report, "action"), report_text(report, "publish_status"),
                  report_text(report, "wheel_filename"));
}

const struct command environment_command = {
    .name = "fabric environment publish",
    .summary = "Install Weaver in a Fabric Environment, for Lakehouses to run on",
    .arguments = "[ENVIRONMENT]",
    .options = "workspace workspace-config dev wheel path:environment",
    .example = "weaver fabric environment publish Sales/Runtime",
    .runs_actions = true,
    .run = weaver_publish_environment,
    .print = print_publication,
};
