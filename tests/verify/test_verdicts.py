import pytest

from terminal_universe.api import verifier as contract
from terminal_universe.stages.verify import failures, red_check_faults

VERIFIER = contract.Verifier(source="", new_tests=["test_new"], preserved_tests=["test_old"])
NOT_RUN = ["error", "skipped", "missing"]


def report(problem="", **outcomes):
    tests = {name: {"outcome": outcome, "detail": "the reason"} for name, outcome in outcomes.items()}
    return contract.TestReport(tests=tests, problem=problem)


def test_a_pass_needs_every_named_test_and_no_other():
    assert failures(VERIFIER, report(test_new="passed", test_old="passed", test_unnamed="failed")) == []


@pytest.mark.parametrize("outcome", ["failed", *NOT_RUN])
def test_any_other_outcome_is_a_failure_with_its_reason(outcome):
    (fault,) = failures(VERIFIER, report(test_new="passed", test_old=outcome))
    assert fault.startswith("test_old ")
    assert fault.endswith(": the reason")


def test_a_test_that_the_report_lacks_is_a_failure():
    assert failures(VERIFIER, report(test_old="passed")) == ["test_new did not run to its end."]


def test_a_problem_outweighs_every_outcome():
    assert failures(VERIFIER, report("Killed.", test_new="passed", test_old="passed")) == ["Killed."]
    assert red_check_faults(VERIFIER, report("Killed.", test_new="failed", test_old="passed")) == ["Killed."]


def test_a_verifier_that_names_nothing_is_neither_passed_nor_red():
    empty = contract.Verifier(source="", new_tests=[])
    assert failures(empty, report())
    assert red_check_faults(empty, report())


def test_red_means_that_new_tests_fail_and_preserved_ones_pass():
    assert red_check_faults(VERIFIER, report(test_new="failed", test_old="passed")) == []


@pytest.mark.parametrize("outcome", ["passed", *NOT_RUN])
def test_a_new_test_that_did_not_fail_is_not_red(outcome):
    (fault,) = red_check_faults(VERIFIER, report(test_new=outcome, test_old="passed"))
    assert "test_new" in fault


@pytest.mark.parametrize("outcome", ["failed", *NOT_RUN])
def test_a_preserved_test_that_did_not_pass_is_a_fault(outcome):
    (fault,) = red_check_faults(VERIFIER, report(test_new="failed", test_old=outcome))
    assert "test_old" in fault
