import { CheckCircleFilled } from "@ant-design/icons";
import { Button, Form } from "antd";
import { useEffect, useId, useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { NoClusterNotice } from "@/projects/Clusters";
import { useDestination } from "@/runlist/destination";
import { DestinationFields } from "@/runlist/DestinationFields";
import { LeaveGuard, SAVED } from "@/templates/form/LeaveGuard";
import { useSettled } from "@/templates/useSettled";
import { problemsOf } from "@/ui/errors";
import { ProblemList, Refusal } from "@/ui/ProblemList";
import { useNeedsRole } from "@/ui/role";
import { useCommonText } from "@/ui/text";
import { TextField } from "@/ui/TextField";
import { useCheck, useCreate } from "../queries";
import { blanksIn, isWithin, ownProblems, wordsFor, type Editing, type FormProblem } from "./checking";
import { Part } from "./controls";
import { documentFrom, draftFrom, type Document } from "./draft";
import styles from "./form.module.css";
import { ObjectiveFields } from "./ObjectiveFields";
import { BudgetFields, SearchFields } from "./SearchFields";
import { SpaceFields } from "./SpaceFields";
import { useFormText } from "./text";
import { TrialFields } from "./TrialFields";
import { textOf } from "./values";

function placeIn({ cluster, groups, priority }: Document) {
  if (!cluster && !groups && !priority) return undefined;
  return {
    cluster: textOf(cluster) || null,
    groups: Array.isArray(groups) ? groups.map(textOf) : [],
    priority: Number(textOf(priority)) || null,
  };
}

export function StudyForm({ start, onEdit }: { start: Document; onEdit?: () => void }) {
  const [t, common] = [useFormText(), useCommonText()];
  const project = useProject().name;
  const needsRole = useNeedsRole();
  const navigate = useNavigate();
  const id = useId();
  const [first] = useState(() => draftFrom(start));
  const [draft, setDraft] = useState(first);
  const [tries, setTries] = useState(0);
  const destination = useDestination(project, placeIn(start));
  const create = useCreate();
  const isPlaceUnknown = destination.isPending || Boolean(destination.error);
  const text = JSON.stringify(documentFrom(draft, destination.request));
  const settled = useSettled(text);
  const check = useCheck(draft === first && !start.parameters ? undefined : settled);

  const blanks = blanksIn(draft);
  const own = ownProblems(draft);
  const refusal = create.variables === text ? create.error : null;
  const found = problemsOf(refusal).length ? problemsOf(refusal) : (check.data?.problems ?? []);
  // While a field is blank, the server's complaints about its part only repeat that.
  const unfinished = [...blanks, ...own.map(({ path }) => path)].map((path) =>
    path.slice(0, path[0] === "trial" ? 1 : 2),
  );
  const isEcho = ({ path }: FormProblem) => unfinished.some((part) => isWithin(path, part) || isWithin(part, path));
  const told = [...own, ...found.filter((problem) => !isEcho(problem))];
  const missing = blanks.map((path): FormProblem => ({ path, message: t("required"), fix: "", severity: "error" }));
  const editing: Editing = {
    draft,
    change(changes) {
      setDraft((before) => ({ ...before, ...changes }));
      onEdit?.();
    },
    errorAt: (...path) => wordsFor(tries ? [...missing, ...told] : told, path),
  };
  const isSound = !blanks.length && check.isSuccess && !refusal && !told.some(({ severity }) => severity === "error");

  useEffect(() => {
    if (tries) document.getElementById(id)?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [id, tries]);

  function submit() {
    const refused = () => setTries((before) => before + 1);
    if (create.isPending || isPlaceUnknown || needsRole.disabled) return;
    if (blanks.length || own.length) return refused();
    create.mutate(text, {
      onSuccess: (study) => void navigate(paths.study(project, study.id), { state: SAVED }),
      onError: refused,
    });
  }

  return (
    <Form id={id} layout="vertical" className={styles.columns} onFinish={submit}>
      <div className={styles.column}>
        <Part title={t("basics")}>
          <div className={styles.two}>
            <TextField
              autoFocus
              label={common("name")}
              error={editing.errorAt("name")}
              value={draft.name}
              onChange={(name) => editing.change({ name })}
            />
            <TextField
              label={common("description")}
              error={editing.errorAt("description")}
              value={draft.description}
              onChange={(description) => editing.change({ description })}
            />
          </div>
        </Part>
        <SpaceFields {...editing} />
        <TrialFields {...editing} />
        <ObjectiveFields {...editing} />
        <SearchFields {...editing} />
        <BudgetFields {...editing} />
        <Part title={t("place")}>
          <DestinationFields
            destination={destination}
            experiment={draft.experiment}
            onExperiment={(experiment) => editing.change({ experiment })}
            onEdit={() => editing.change({})}
            refusal={refusal}
          />
        </Part>
      </div>
      <aside className={styles.verdict} aria-label={t("check")}>
        <Part title={t("check")}>
          <div role="status">
            {isSound && (
              <span>
                <CheckCircleFilled aria-hidden style={{ color: "var(--success)" }} /> {t("sound")}
              </span>
            )}
            {blanks.length > 0 && (
              <span className={tries ? styles.error : "quiet"}>{t("blanks", { count: blanks.length })}</span>
            )}
            <ProblemList problems={told} />
            <Refusal error={(problemsOf(refusal).length ? null : refusal) ?? check.error ?? destination.error} />
            <NoClusterNotice />
          </div>
          <footer>
            <Button onClick={() => void navigate(paths.studies(project))}>{common("cancel")}</Button>
            <Button
              type="primary"
              htmlType="submit"
              loading={create.isPending}
              disabled={isPlaceUnknown}
              {...needsRole}
            >
              {t("start")}
            </Button>
          </footer>
        </Part>
      </aside>
      <LeaveGuard unsaved={draft !== first} />
    </Form>
  );
}
