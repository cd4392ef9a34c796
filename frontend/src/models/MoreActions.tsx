import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { MoreActions as Menu } from "@/ui/MoreActions";
import { type Target, useDelete, useDescribe } from "./queries";
import { useText } from "./text";

export function MoreActions({ target, description }: { target: Target; description: string }) {
  const [t, project, navigate] = [useText(), useProject().name, useNavigate()];
  const { model, number } = target;
  const deletion = {
    title: t("delete.title", { name: number ? `${model}@${number}` : model }),
    help: t(number ? "delete.version" : "delete.model"),
    removal: useDelete(target),
    onDeleted: () => void navigate(number ? paths.model(project, model) : paths.models(project), { replace: true }),
  };
  return <Menu description={description} saving={useDescribe(target)} deletion={deletion} />;
}
