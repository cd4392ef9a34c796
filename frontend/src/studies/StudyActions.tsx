import {
  CaretRightOutlined,
  CopyOutlined,
  DeleteOutlined,
  EllipsisOutlined,
  FileTextOutlined,
  PauseOutlined,
  PlayCircleOutlined,
  PlusOutlined,
  RedoOutlined,
  StopOutlined,
} from "@ant-design/icons";
import { Button, Checkbox, Dropdown, type ButtonProps, type MenuProps } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useCan } from "@/app/session";
import { useAddress } from "@/ui/address";
import { Confirm } from "@/ui/Confirm";
import { DeleteDialog } from "@/ui/DeleteDialog";
import { useReportError } from "@/ui/errors";
import { useNeedsRole } from "@/ui/role";
import { useCommonText } from "@/ui/text";
import { ExtendDialog } from "./ExtendDialog";
import { hasEnded, type StudySummary } from "./model";
import { useDelete, useRerun, useSteering } from "./queries";
import { useText } from "./text";

export function StudyActions({ study }: { study: StudySummary }) {
  const [t, common] = [useText(), useCommonText()];
  const needsRole = useNeedsRole();
  const onError = useReportError();
  const steering = useSteering(study.id);
  const [extending, setExtending] = useState(false);
  const steerable = !study.outside && (study.state === "running" || study.state === "paused");
  const verb = study.state === "paused" ? "resume" : "pause";
  return (
    <>
      {steerable && (
        <>
          <Button
            icon={verb === "resume" ? <CaretRightOutlined aria-hidden /> : <PauseOutlined aria-hidden />}
            type={verb === "resume" ? "primary" : "default"}
            loading={steering.isPending && steering.variables !== "stop"}
            onClick={() => steering.mutate(verb, { onError })}
            {...needsRole}
          >
            {t(`actions.${verb}`)}
          </Button>
          <Confirm
            title={t("stop.question")}
            description={t("stop.effect")}
            okText={t("stop.confirm")}
            cancelText={common("cancel")}
            placement="bottomRight"
            disabled={needsRole.disabled}
            onConfirm={() => steering.mutate("stop", { onError })}
          >
            <Button icon={<StopOutlined aria-hidden />} {...needsRole}>
              {t("actions.stop")}
            </Button>
          </Confirm>
        </>
      )}
      {!study.outside && !study.task && (study.state === "stopped" || study.state === "failed") && (
        <Button
          icon={<CaretRightOutlined aria-hidden />}
          loading={steering.isPending}
          onClick={() => steering.mutate("resume", { onError })}
          {...needsRole}
        >
          {t("actions.resume")}
        </Button>
      )}
      {!study.outside && study.state !== "stopping" && !(study.task && hasEnded(study)) && (
        <Button icon={<PlusOutlined aria-hidden />} onClick={() => setExtending(true)} {...needsRole}>
          {t("actions.extend")}
        </Button>
      )}
      <StudyMenu study={study} />
      {extending && <ExtendDialog study={study} onClose={() => setExtending(false)} />}
    </>
  );
}

export function StudyMenu({ study, inList = false }: { study: StudySummary; inList?: boolean }) {
  const [t, common] = [useText(), useCommonText()];
  const disabled = !useCan("developer");
  const navigate = useNavigate();
  const [, change] = useAddress();
  const [deleting, setDeleting] = useState(false);
  const { id, project, name, outside } = study;
  const items: MenuProps["items"] = outside
    ? []
    : [
        {
          key: "definition",
          icon: <FileTextOutlined aria-hidden />,
          label: t("definition.show"),
          onClick: () =>
            inList ? void navigate(paths.study(project, id, { show: "definition" })) : change({ show: "definition" }),
        },
        {
          key: "runs",
          icon: <PlayCircleOutlined aria-hidden />,
          label: t("actions.runs"),
          onClick: () => void navigate(paths.runs(project, { label: `cubeyard/study=${id}` })),
        },
        {
          key: "copy",
          icon: <CopyOutlined aria-hidden />,
          label: t("actions.copy"),
          disabled,
          onClick: () => void navigate(paths.newStudy(project, { from: id })),
        },
        { type: "divider" },
      ];
  items.push({
    key: "delete",
    icon: <DeleteOutlined aria-hidden />,
    label: common("delete"),
    danger: true,
    disabled,
    onClick: () => setDeleting(true),
  });
  return (
    <>
      <Dropdown menu={{ items }} trigger={["click"]} placement="bottomRight" autoFocus>
        <Button
          type={inList ? "text" : "default"}
          icon={<EllipsisOutlined aria-hidden />}
          aria-label={t("moreFor", { name })}
        />
      </Dropdown>
      {deleting && (
        <Removal
          study={study}
          onClose={() => setDeleting(false)}
          onDeleted={() => (inList ? setDeleting(false) : void navigate(paths.studies(project), { replace: true }))}
        />
      )}
    </>
  );
}

function Removal({ study, ...handlers }: { study: StudySummary; onClose: () => void; onDeleted: () => void }) {
  const t = useText();
  const [withRuns, setWithRuns] = useState(false);
  const removal = useDelete(study.id, withRuns ? "delete" : "keep");
  return (
    <DeleteDialog
      title={t("remove.title", { name: study.name })}
      help={t("remove.help")}
      removal={removal}
      {...handlers}
    >
      {!study.outside && (
        <p>
          <Checkbox checked={withRuns} onChange={({ target }) => setWithRuns(target.checked)}>
            {t("remove.runs")}
          </Checkbox>
        </p>
      )}
    </DeleteDialog>
  );
}

/** Starts an ordinary run with a trial's parameters, and opens it. */
export function RerunButton({ study, trial, ...button }: { study: StudySummary; trial: number } & ButtonProps) {
  const needsRole = useNeedsRole();
  const navigate = useNavigate();
  const onError = useReportError();
  const rerun = useRerun(study.id);
  if (study.outside) return null;
  const start = () =>
    rerun.mutate(trial, { onError, onSuccess: ({ run }) => void navigate(paths.run(study.project, run.id)) });
  return (
    <Button {...button} icon={<RedoOutlined aria-hidden />} loading={rerun.isPending} onClick={start} {...needsRole} />
  );
}
