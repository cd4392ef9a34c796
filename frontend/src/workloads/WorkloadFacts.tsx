import {
  AimOutlined,
  AppstoreOutlined,
  BlockOutlined,
  CloudServerOutlined,
  DashboardOutlined,
  FieldTimeOutlined,
  UserOutlined,
} from "@ant-design/icons";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { FactList } from "@/ui/Facts";
import { useKindName } from "./kinds";
import type { Workload } from "./queries";
import { useText } from "./text";
import { placeText, resourcesText, subjectText, useIdleText } from "./wording";

export function WorkloadFacts({ workload, connected }: { workload: Workload; connected: boolean }) {
  const t = useText();
  const { project, kind, owner, way, image, options } = workload;
  const idle = useIdleText(workload);
  const subject = subjectText(workload);
  const { run, pipeline } = options;
  const origin =
    (typeof run === "string" && paths.run(project, run)) ||
    (typeof pipeline === "number" && paths.editor(project, pipeline));
  const facts = [
    [AppstoreOutlined, t("kindLabel"), useKindName()(kind)],
    [AimOutlined, t("subject"), origin ? <Link to={origin}>{subject ?? t("origin")}</Link> : subject],
    [UserOutlined, t("owner"), owner],
    [CloudServerOutlined, t("form.place"), placeText(workload)],
    [DashboardOutlined, t("resources"), resourcesText(workload)],
    [BlockOutlined, t("image"), way !== "process" && image && <span title={image}>{image}</span>],
    [FieldTimeOutlined, t("form.idle"), !workload.is_warned && idle],
  ] as const;
  return <FactList facts={facts} connected={connected} />;
}
