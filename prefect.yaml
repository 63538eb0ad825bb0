# The deployments of `tripmill serve`, for a Prefect server and workers of your own. See docs/operations.md.
#
#   export TRIPMILL_PROJECT=/path/to/project    # as the workers see it
#   prefect deploy --all
name: tripmill

definitions:
  pool: &pool
    name: tripmill
    job_variables:
      env:
        DO_NOT_TRACK: "1"
  parameters: &parameters
    project: "{{ $TRIPMILL_PROJECT }}"

# Workers have tripmill installed, so there is no code to fetch.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: "{{ $TRIPMILL_PROJECT }}"

deployments:
  - name: nightly
    entrypoint: tripmill.flows.pipeline.pipeline
    parameters: *parameters
    work_pool: *pool
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC

  - name: rerun
    entrypoint: tripmill.flows.pipeline.rerun
    parameters: *parameters
    work_pool: *pool

  - name: quality-report
    entrypoint: tripmill.flows.pipeline.quality_report
    parameters: *parameters
    work_pool: *pool
