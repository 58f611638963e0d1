def project_actions(workspace, restore):
    return []
