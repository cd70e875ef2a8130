/* Estimates a search's time from the speed so far, or from the engine's until that can be known. */
#include "search/scan/forecast.h"

#include <math.h>

#include "format/base/clock.h"
#include "kernels/segmenter.h"
#include "search/scan/costs.h"

static const double LONG_SECONDS = 600;

/* By the first time, most scans have shown their speed. By the second, the start counts little. */
static const double FIRST_CHECK_SECONDS = 1, STEADY_SECONDS = 20;

/* Pairs with a very long sequence are scored one by one on the host, whatever the device. */
static double cautious_rate(const sw_engine *engine, const sw_engine_options *options,
                            const sw_job *jobs, size_t count)
{
    const bool on_gpu = engine->longest_segment > 0;
    const uint32_t longest = on_gpu ? 2 * engine->longest_segment : SW_FAST_SEGMENT;
    const sw_subjects *subjects = options->subjects;
    double rows = 1, fast_rows = 1, fast_residues = 1;
    for (size_t i = 0; i < count; i++) {
        const uint32_t length = jobs[i].profile->length;
        rows += length;
        fast_rows += on_gpu || length <= SW_COST_CPU_STRIPED_ROWS ? length : 0;
    }
    for (size_t i = 0; i < subjects->batch_count; i++)
        if (subjects->batches[i].info.shortest <= longest)
            fast_residues += subjects->batches[i].info.residues;
    const double fast = fast_rows / rows * fast_residues / (double)(subjects->residues + 1);
    const double caution = on_gpu ? 1 : SW_COST_CPU_LANE_CAUTIOUS_RATE / SW_COST_CPU_LANE_RATE;
    const double fast_rate = caution * engine->cells_per_second;
    return 1 / (fast / fast_rate +
                (1 - fast) / fmin(SW_COST_CPU_PAIR_RATE * options->threads, fast_rate));
}

void sw_forecast_scan(sw_forecast *forecast, const sw_observer *observer, const sw_engine *engine,
                      const sw_engine_options *options, const sw_job *jobs, size_t count)
{
    if (!forecast->device)
        forecast->started = sw_seconds();
    forecast->observer = observer;
    forecast->device = engine->longest_segment > 0 ? "GPU" : "CPU";
    forecast->cautious_rate = cautious_rate(engine, options, jobs, count);
}

void sw_forecast_check(sw_forecast *forecast, double cells_done, double cells_in_all,
                       bool between_scans, double now)
{
    const double elapsed = now - forecast->started;
    if (forecast->told || !forecast->device || elapsed < FIRST_CHECK_SECONDS)
        return;
    /* An engine reports only the work that it has finished, so it may be faster than it seems. */
    const bool steady = between_scans && elapsed >= STEADY_SECONDS && cells_done > 0;
    const double rate = fmax(cells_done / elapsed, steady ? 0 : forecast->cautious_rate);
    sw_forecast_tell(forecast, (cells_in_all - cells_done) / rate);
}

void sw_forecast_tell(sw_forecast *forecast, double seconds)
{
    if (forecast->told || seconds <= LONG_SECONDS)
        return;
    forecast->told = true;
    const double hours = seconds / 3600;
    const double amount = hours < 2 ? hours * 60 : hours < 48 ? hours : hours / 24;
    const char *unit = hours < 2 ? "minutes" : hours < 48 ? "hours" : "days";
    sw_tell(forecast->observer, SW_WARNING, "this search will take about %.0f %s on the %s", amount,
            unit, forecast->device ? forecast->device : "CPU");
}
