import { DownOutlined, UploadOutlined } from "@ant-design/icons";
import { Button, Dropdown, Space } from "antd";
import { useRef, type ChangeEvent } from "react";
import { useCommonText } from "@/ui/text";
import type { ChosenFile } from "./dropping";
import { useText } from "./text";

interface UploadButtonProps {
  onFiles: (files: ChosenFile[]) => void;
  disabled?: boolean;
  type?: "primary" | "default";
}

export function UploadButton({ onFiles, disabled, type = "primary" }: UploadButtonProps) {
  const t = useText();
  const common = useCommonText();
  const files = useRef<HTMLInputElement>(null);
  const folder = useRef<HTMLInputElement>(null);

  function choose({ target }: ChangeEvent<HTMLInputElement>) {
    onFiles([...(target.files ?? [])].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
    target.value = ""; // or choosing the same file again would go unnoticed
  }

  const items = [{ key: "folder", label: t("uploadFolder"), onClick: () => folder.current?.click() }];
  return (
    <>
      <input ref={files} hidden type="file" multiple onChange={choose} />
      <input ref={folder} hidden type="file" {...{ webkitdirectory: "" }} onChange={choose} />
      <Space.Compact>
        <Button
          type={type}
          icon={<UploadOutlined aria-hidden />}
          disabled={disabled}
          onClick={() => files.current?.click()}
        >
          {common("upload")}
        </Button>
        <Dropdown autoFocus menu={{ items }} trigger={["click"]} placement="bottomRight" disabled={disabled}>
          <Button type={type} icon={<DownOutlined aria-hidden />} aria-label={t("uploadFolder")} />
        </Dropdown>
      </Space.Compact>
    </>
  );
}
